// Acting on the flags: precision against recall, and the cost of the errors against the threshold.

import { axes, percentTicks, SCALES } from "./axes.js";
import { inside, marks, ruledOut } from "./curves.js";
import { expectedCost, precision } from "./formulas.js";
import { BOLD, FAINT, HALO, INK, shape, stroke, TITLE, text, through } from "./svg.js";
import { expected, percent } from "./words.js";

/** @typedef {import("./threshold.js").Data} Data */
/** @typedef {import("./formulas.js").Case} Case */
/** @typedef {import("./svg.js").Frame} Frame */

/** At the lowest true share, where precision is worst. @param {Data} data @param {Case} at @param {number} index @param {Frame} frame @param {number[]} range */
export function precisionRecall(data, at, index, frame, [lowest]) {
  const { sweep, floors } = data;
  const precisions = sweep.tpr.map((tpr, i) => precision({ ...at, prevalence: lowest, tpr, fpr: sweep.fpr[i] }));
  const curve = sweep.tpr.map((tpr, i) => inside(frame, tpr, precisions[i] || 0));
  const [recall, least] = [floors.recall ?? 0, floors.precision ?? 0];
  const below = [
    [0, 0],
    [1, 0],
    [1, least],
    [recall, least],
    [recall, 1],
    [0, 1],
  ].map(([x, y]) => inside(frame, x, y));
  const allowed = curve.filter((_, i) => data.allowed[i]);
  const [left, bottom] = [frame.x + 6, frame.y + frame.height];
  const even = percentTicks(SCALES.even);
  return [
    text(frame.x - 52, frame.y - 16, "Precision and recall", "start", TITLE),
    shape("path", { d: through(below), fill: INK, opacity: 0.13 }),
    ...axes(frame, ["Recall (α)", even], ["Precision", even]),
    stroke(through(curve), INK, 1.2, { opacity: 0.6 }),
    stroke(allowed.length ? through(allowed) : "", INK, 3),
    marks(data, curve, index),
    text(left, bottom - 28, `precision ${percent(precisions[index] || 0)}`, "start", {
      ...HALO,
      ...BOLD,
      "data-rate": "precision",
    }),
    text(left, bottom - 8, `recall ${percent(at.tpr)}`, "start", { ...HALO, ...BOLD }),
  ];
}

/** At the worse end of the range of true shares. @param {Data} data @param {Case} at @param {number} index @param {Frame} frame @param {number[]} range */
export function cost(data, at, index, frame, range) {
  const { sweep, costs } = data;
  const totals = sweep.tpr.map(
    (tpr, i) =>
      at.n * Math.max(...range.map((prevalence) => expectedCost({ ...at, prevalence, tpr, fpr: sweep.fpr[i] }, costs))),
  );
  const top = Math.min(4 * Math.min(...totals) || Number.POSITIVE_INFINITY, Math.max(...totals)) || 1;
  const curve = totals.map((total, i) => inside(frame, sweep.places[i], total / top));
  const compact = new Intl.NumberFormat("en-US", { notation: "compact", maximumSignificantDigits: 2 });
  /** @type {import("./axes.js").Ticks} */
  const ticks = [0, 0.9, 0.45]
    .map((place) => Number((place * top).toPrecision(1)))
    .map((total) => [total / top, compact.format(total)]);
  const { x, y, width, height } = frame;
  const total = [
    shape("tspan", FAINT, range[0] < range[1] ? "at worst " : ""),
    shape("tspan", { ...BOLD, "data-error": "cost" }, expected(totals[index])),
  ];
  return [
    text(x - 52, y - 16, "Cost of the errors", "start", TITLE),
    text(x + width, y - 16, total, "end"),
    ruledOut(data, frame),
    ...axes(frame, ["Threshold", data.ticks], ["Cost", ticks]),
    shape("svg", { ...frame, viewBox: `${x} ${y} ${width} ${height}` }, [stroke(through(curve), INK, 2.5)]),
    marks(
      data,
      curve.map(([across, up]) => [across, Math.max(up, y)]),
      index,
    ),
  ];
}
