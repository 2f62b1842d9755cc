// The ROC curve, and the count's error against the threshold. Each marks the threshold on show.

import { axes, key, percentTicks, SCALES, swatch } from "./axes.js";
import { inShares } from "./formulas.js";
import { BOLD, dot, FAINT, group, HALO, INK, rect, shape, stroke, TITLE, text, through } from "./svg.js";
import { percent, points, short } from "./words.js";

/** @typedef {import("./threshold.js").Data} Data */
/** @typedef {import("./formulas.js").Case} Case */
/** @typedef {import("./svg.js").Frame} Frame */

/** @type {(frame: Frame, across: number, up: number) => number[]} */
export const inside = ({ x, y, width, height }, across, up) => [x + across * width, y + (1 - up) * height];

/** @param {Data} data @param {number[][]} curve @param {number} index */
export function marks({ recommended, colours }, curve, index) {
  const best = recommended === null ? [] : [dot(curve[recommended][0], curve[recommended][1], 7, colours.corrected)];
  return group([...best, dot(curve[index][0], curve[index][1], 9, INK)]);
}

/** Hatching over the thresholds at which a floor is not shown to hold. @param {Data} data @param {Frame} frame */
export function ruledOut({ sweep: { places }, allowed }, { x, y, width, height }) {
  const edge = (/** @type {number} */ i) =>
    x + width * (i ? (i < places.length ? (places[i - 1] + places[i]) / 2 : 1) : 0);
  const spans = allowed.map((each, i) => (each ? "" : `M${edge(i)} ${y}H${edge(i + 1)}v${height}H${edge(i)}z`));
  return shape("path", { d: spans.join(""), fill: INK, opacity: 0.13, "data-shaded": "floor" });
}

/** @param {Data} data @param {Case} at @param {number} index @param {Frame} frame */
export function roc(data, at, index, frame) {
  const { sweep, colours } = data;
  const point = (/** @type {number} */ fpr, /** @type {number} */ tpr) => inside(frame, SCALES.root.place(fpr), tpr);
  const curve = sweep.fpr.map((fpr, i) => point(fpr, sweep.tpr[i]));
  const odds = at.prevalence / (1 - at.prevalence);
  const unbiased = Array.from({ length: 41 }, (_, i) => Math.min(odds, 1) * (i / 40) ** 2).map((fpr) =>
    point(fpr, 1 - fpr / odds),
  );
  const [right, bottom] = [frame.x + frame.width - 6, frame.y + frame.height];
  return [
    text(frame.x - 52, frame.y - 16, "ROC curve", "start", TITLE),
    ...axes(frame, ["False positive rate (β)", percentTicks(SCALES.root)], ["Recall (α)", percentTicks(SCALES.even)]),
    stroke(data.entities ? "" : through(unbiased), colours.truth, 2.5, { "stroke-dasharray": "3 3" }),
    stroke(through([point(1, 1), ...curve, point(0, 0)]), INK, 2.5),
    text(frame.x + 6, frame.y + 30, data.entities ? "" : "no bias", "start", {
      ...HALO,
      ...BOLD,
      "font-size": 14,
      fill: colours.truth,
    }),
    marks(data, curve, index),
    text(right, bottom - 28, `α ${percent(at.tpr)}`, "end", { ...HALO, ...BOLD, "data-rate": "tpr" }),
    text(right, bottom - 8, `β ${percent(at.fpr)}`, "end", { ...HALO, ...BOLD, "data-rate": "fpr" }),
  ];
}

/** @param {Data} data @param {Case} at @param {number} index @param {Frame} frame @param {number[]} range of true shares */
export function errors(data, at, index, frame, range) {
  const { sweep, colours } = data;
  /** @type {(measure: keyof typeof inShares, prevalence?: number) => number[]} */
  const along = (measure, prevalence = at.prevalence) =>
    data.entities?.[measure] ??
    sweep.tpr.map((tpr, i) => Math.abs(inShares[measure]({ ...at, prevalence, tpr, fpr: sweep.fpr[i] })));
  const [ifLow, ifHigh] = range.map((share) => along("mse", share));
  const worst = along("mse").map((error, i) => Math.max(error, ifLow[i], ifHigh[i]));
  const top = Math.min(60 * Math.min(...worst), Math.max(...worst)) || 1;
  const line = (/** @type {number[]} */ sizes) =>
    sizes.map((size, i) => inside(frame, sweep.places[i], Math.sqrt(size / top)));
  const typical = line(along("mse"));
  const kept = (/** @type {number[][]} */ curve) => curve.map(([x, y]) => [x, Math.max(y, frame.y)]);
  const ladder = [0, 0.5, 0.1, 0.01, 0.001, 1e-4, 0.2, 0.05, 0.02, 0.005, 0.002, 5e-4];
  /** @type {import("./axes.js").Ticks} */
  const ticks = ladder.map((size) => [Math.sqrt(size / top), short(size)]);
  /** @type {[import("./svg.js").Shape, string][]} */
  const entries = [
    [swatch(colours.raw), "√MSE"],
    [swatch(colours.bias, "7 3"), "bias"],
    [swatch(colours.variance, "2 3"), "noise"],
  ];
  if (range[0] < range[1] && !data.entities)
    entries.push([rect(0, -11, 22, 12, colours.raw, { opacity: 0.2 }), "at worst"]);
  const { x, y, width, height } = frame;
  return [
    text(x - 52, y - 16, data.entities ? "Error in entities" : "Error", "start", TITLE),
    text(
      x + width,
      y - 16,
      [
        shape("tspan", FAINT, "typically "),
        shape("tspan", { ...BOLD, "data-error": "mse" }, points(along("mse")[index])),
      ],
      "end",
    ),
    ruledOut(data, frame),
    ...axes(frame, ["Threshold", data.ticks], ["Points", ticks]),
    shape("svg", { ...frame, viewBox: `${x} ${y} ${width} ${height}` }, [
      shape("path", { d: through([...typical, ...line(worst).reverse()]), fill: colours.raw, opacity: 0.2 }),
      stroke(through(typical), colours.raw, 4),
      stroke(through(line(along("bias"))), colours.bias, 1.5, { "stroke-dasharray": "7 3" }),
      stroke(through(line(along("variance"))), colours.variance, 2, { "stroke-dasharray": "2 3" }),
    ]),
    stroke(`M${typical[index][0]} ${y}v${height}`, INK, 1.5),
    marks(
      data,
      kept(line(worst)).map((point, i) => (i === index ? kept(typical)[i] : point)),
      index,
    ),
    group(key(entries, width + 52).shapes, x - 52, y + height + 44),
  ];
}
