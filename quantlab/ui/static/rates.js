// The true share over the error rates that the rows may really have, beside the interval that drift widens.

import { axes, key, roundShare, swatch } from "./axes.js";
import { correctedShare, fprForShare } from "./formulas.js";
import { clamp, drag, keys, stepped } from "./grip.js";
import { hold, release } from "./held.js";
import { knob, marker } from "./marker.js";
import { add, component, update } from "./part.js";
import { Picture } from "./picture.js";
import { BOLD, dot, FAINT, group, HALO, HATCHED, INK, rect, shape, stroke, TITLE, text, through } from "./svg.js";
import { percent, points, short } from "./words.js";

/**
 * @typedef {object} Data
 * @property {{my_tpr: number, my_fpr: number, my_share: number, drift: number}} values
 * @property {number} flagged
 * @property {Record<"tpr" | "fpr", number[]>} measured each rate's value and limits
 * @property {Record<"tpr" | "fpr", number[]>} window
 * @property {number} most the highest share in the window
 * @property {Record<"drifts" | "value" | "low" | "high", number[]> & {isDifference: boolean}} funnel
 * @property {Record<string, number>} marks
 * @property {import("./svg.js").Colours} colours
 */
/** @typedef {import("./svg.js").Frame} Frame */

const SIDE_BY_SIDE = 720;
const TALL = 300;

/** About `count` round numbers from `low` to `high`. @param {number[]} span @param {number} count */
function roundNumbers([low, high], count) {
  const power = 10 ** Math.floor(Math.log10((high - low) / count));
  const step = power * ([1, 2, 5].find((each) => each * power * count >= high - low) ?? 10);
  const first = Math.ceil(low / step);
  return Array.from({ length: Math.floor(high / step) - first + 1 }, (_, i) =>
    Number(((first + i) * step).toPrecision(6)),
  );
}

/** @type {(span: number[], value: number) => number} */
const along = ([low, high], value) => (value - low) / (high - low);
/** @type {(span: number[], unit?: string) => import("./axes.js").Ticks} */
const ticks = (span, unit = "%") => roundNumbers(span, 6).map((value) => [along(span, value), short(value) + unit]);
/** @type {(frame: Frame, across: number[], up: number[]) => (x: number, y: number) => number[]} */
const pixels = (frame, across, up) => (x, y) => [
  frame.x + along(across, x) * frame.width,
  frame.y + (1 - along(up, y)) * frame.height,
];
/** @type {(frame: Frame, shapes: import("./svg.js").Shape[]) => import("./svg.js").Shape} */
const clipped = (frame, shapes) => shape("svg", { ...frame, viewBox: Object.values(frame).join(" ") }, shapes);

/** @extends {Picture<Data>} */
class Rates extends Picture {
  /** @param {ConstructorParameters<typeof Picture<Data>>} parts */
  constructor(...parts) {
    super(...parts);
    const done = () => release(this.send);
    const slider = { role: "slider", tabindex: "0" };
    this.map = add(this.root, "div", { class: "ql-area ql-map" });
    this.knob = add(this.map, "div", { class: "ql-knob", ...slider, "aria-label": "The real error rates" });
    drag(this.map, {
      press: () => this.knob.focus({ preventScroll: true }),
      move: (x, y) => this.move(x, y),
      release: done,
    });
    keys(this.knob, {
      step: (across, up) => {
        const { fpr, tpr } = this.data.window;
        this.move(along(fpr, this.now.my_fpr) + across / 50, along(tpr, this.now.my_tpr) + up / 50);
      },
      release: done,
    });
    this.drift = add(this.root, "div", { class: "ql-area", ...slider, "aria-label": "Drift" });
    const drifts = () => this.data.funnel.drifts;
    drag(this.drift, {
      move: (x) => hold({ drift: drifts().find((drift) => drift >= x * Math.max(...drifts()) - 0.025) ?? 0 }),
      release: done,
    });
    keys(this.drift, {
      step: (across, up) => hold({ drift: stepped(drifts(), this.now.drift, across + up) }),
      release: done,
    });
  }

  get now() {
    return this.current(this.data.values);
  }

  /** @param {number} x @param {number} y from 0 to 1 in the window */
  move(x, y) {
    const { fpr, tpr } = this.data.window;
    const rate = (/** @type {number[]} */ [low, high], /** @type {number} */ place) =>
      roundShare(low + clamp(place) * (high - low));
    hold({ my_fpr: rate(fpr, x), my_tpr: rate(tpr, y) });
  }

  /** Lines of equal share are straight, and meet where both rates equal the share flagged. @param {Frame} frame */
  heat(frame) {
    const { flagged, measured, window, most, colours } = this.data;
    const { my_tpr: tpr, my_fpr: fpr, my_share: share } = this.now;
    const pixel = pixels(frame, window.fpr, window.tpr);
    const [meeting, top] = [
      pixel(flagged, flagged),
      (/** @type {number} */ level) => pixel(fprForShare(1, flagged, level), 1),
    ];
    const levels = roundNumbers([0, most], frame.width < 400 ? 6 : 10).filter((level) => level < 1);
    const left = pixel(Math.min(fprForShare(1, flagged, Math.max(...levels)), 0), 1)[0];
    const bands = levels.map((level) =>
      shape("path", {
        d: through([meeting, top(level), [left, frame.y], [left, meeting[1]]]),
        fill: colours.corrected,
        opacity: 0.9 / levels.length,
      }),
    );
    const foot = window.tpr[0] + 0.06 * (1 - window.tpr[0]);
    const names = levels.map((level) => {
      const low = Math.max(foot, (flagged + 0.1 * (1 - flagged)) * Number(foot < flagged));
      const [x, y] = pixel(fprForShare(low, flagged, level), low);
      return text(x, y, x > frame.x + 14 ? `${short(level)}%` : "", "middle", { ...HALO, "font-size": 14 });
    });
    const [[a, aLow, aHigh], [b, bLow, bHigh]] = [measured.tpr, measured.fpr];
    const possible = fpr <= flagged && flagged <= tpr && fpr < tpr;
    const said = possible ? percent(correctedShare(tpr, fpr, flagged)) : "impossible";
    const place = [clamp(along(window.fpr, fpr)), clamp(along(window.tpr, tpr))];
    update(this.knob, {
      style: `left:${100 * place[0]}%;bottom:${100 * place[1]}%`,
      "aria-valuemin": window.fpr[0],
      "aria-valuemax": window.fpr[1],
      "aria-valuenow": fpr,
      "aria-valuetext": `α ${percent(tpr)}, β ${percent(fpr)}: ${said}`,
    });
    const outside = [meeting, top(0), pixel(1, 1), pixel(1, 0), pixel(0, 0), pixel(0, flagged)];
    const centre = [frame.x + place[0] * frame.width, frame.y + (1 - place[1]) * frame.height];
    return [
      text(frame.x - 52, frame.y - 34, "The true share, at other rates", "start", TITLE),
      text(frame.x - 52, frame.y - 12, `If α is ${percent(tpr)} and β ${percent(fpr)}: ${said}`),
      clipped(frame, [
        ...bands,
        shape("path", { d: through(outside), fill: HATCHED, "fill-opacity": 0.5 }),
        stroke(through([meeting, top(share)]), colours.raw, 3.5, { "stroke-dasharray": "8 4" }),
        stroke(through([pixel(bLow, a), pixel(bHigh, a)]) + through([pixel(b, aLow), pixel(b, aHigh)]), INK, 2),
        dot(pixel(b, a)[0], pixel(b, a)[1], 5, INK),
        ...names,
      ]),
      ...axes(
        frame,
        ["Real false positive rate (β)", ticks(window.fpr)],
        ["Real true positive rate (α)", ticks(window.tpr)],
      ),
      group(marker(centre, said, "share", frame).shapes),
    ];
  }

  /** @param {Frame} frame */
  funnel(frame) {
    const { funnel, marks, colours } = this.data;
    const { drifts, low, high, value, isDifference } = funnel;
    const line = isDifference ? 0 : this.now.my_share;
    const at = Math.max(
      0,
      drifts.findIndex((drift) => drift >= this.now.drift),
    );
    const reach = Math.max(at, Math.floor(drifts.length / 2)); // The far end would dwarf the part in use.
    const [least, most] = [Math.min(low[reach], line), Math.max(high[reach], line)];
    const [across, up] = [
      [0, Math.max(...drifts)],
      [least - 0.04 * (most - least), most + 0.04 * (most - least)],
    ];
    const pixel = pixels(frame, across, up);
    const edge = (/** @type {number[]} */ ends) => ends.map((end, i) => pixel(drifts[i], end));
    const spell = isDifference ? (/** @type {number} */ gap) => points(gap, true) : percent;
    const said = `${spell(low[at]).replace(" points", "")} to ${spell(high[at])}`;
    const range = { "aria-valuemin": 0, "aria-valuemax": across[1], "aria-valuenow": drifts[at] };
    update(this.drift, { ...range, "aria-valuetext": `${drifts[at]}: ${said}` });
    const named = Object.entries(marks).map(([name, drift]) => {
      const x = pixel(drift, 0)[0];
      const turned = { ...FAINT, transform: `rotate(-90 ${x - 4} ${frame.y + 4})` };
      return group([
        stroke(`M${x} ${frame.y}v${frame.height}`, INK, 1, { "stroke-dasharray": "2 3", opacity: 0.6 }),
        text(x - 4, frame.y + 4, name, "end", turned),
      ]);
    });
    const [x, y] = pixel(drifts[at], value[at]);
    return [
      text(frame.x - 52, frame.y - 34, "The interval, with drift", "start", TITLE),
      text(frame.x - 52, frame.y - 12, [
        shape("tspan", {}, `At a drift of ${drifts[at]}: `),
        shape("tspan", { ...BOLD, "data-interval": "drift" }, said),
      ]),
      clipped(frame, [
        shape("path", { d: through([...edge(low), ...edge(high).reverse()]), fill: colours.corrected, opacity: 0.2 }),
      ]),
      ...named,
      stroke(through([pixel(0, line), pixel(across[1], line)]), colours.raw, 3.5, { "stroke-dasharray": "8 4" }),
      ...axes(
        frame,
        ["Drift", roundNumbers(across, 4).map((drift) => [along(across, drift), String(drift)])],
        [isDifference ? "Difference, in points" : "True share", ticks(up, isDifference ? "" : "%")],
      ),
      stroke(through([edge(low)[at], edge(high)[at]]), colours.corrected, 6),
      dot(x, y, 6, colours.corrected),
      knob(x, frame.y + frame.height - 6, false),
    ];
  }

  /** @param {number} width */
  shapes(width) {
    const wide = width >= SIDE_BY_SIDE;
    const split = wide ? Math.round(0.56 * width) : width;
    const map = { x: 52, y: 60, width: split - 68, height: TALL };
    const { shapes: entries, height } = key(
      [
        [swatch(this.data.colours.raw, "8 4"), "Where the conclusion turns"],
        [stroke("M0 -5h22M11 -13v16", INK, 2), "Measured"],
        [rect(0, -12, 22, 14, HATCHED), "Cannot give this count"],
      ],
      split,
    );
    const bottom = map.y + TALL + 46 + height;
    const beside = {
      x: wide ? split + 68 : 52,
      y: wide ? 60 : bottom + 72,
      width: width - (wide ? split + 76 : 68),
      height: TALL,
    };
    this.place(this.map, map);
    this.place(this.drift, beside);
    return {
      shapes: [group(this.heat(map)), group(entries, 0, bottom - height), group(this.funnel(beside))],
      height: Math.max(bottom, beside.y + TALL + 46),
    };
  }
}

export default component(Rates);
