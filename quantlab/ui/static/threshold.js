// A threshold to drag across the scores, with the count beside it, or with pictures that follow it.

import { SCALES } from "./axes.js";
import { count } from "./count.js";
import { errors, roc } from "./curves.js";
import { cost, precisionRecall } from "./decisions.js";
import { precision } from "./formulas.js";
import { clamp, drag, keys } from "./grip.js";
import { hold, release } from "./held.js";
import { add, component, update } from "./part.js";
import { Picture } from "./picture.js";
import { scores } from "./scores.js";
import { group } from "./svg.js";
import { nearest, onSweep } from "./sweep.js";
import { Box } from "./typed.js";

/**
 * @typedef {object} Own
 * @property {import("./sweep.js").Sweep} sweep
 * @property {import("./sweep.js").Values} values
 * @property {number[]} typed each threshold as it is typed, on the scale of the user's file
 * @property {number[]} positives each bar's share of its class
 * @property {number[]} negatives
 * @property {import("./axes.js").Ticks} ticks
 * @property {string} axis
 * @property {number | null} recommended
 * @property {(keyof typeof PANELS)[]} panels in the order that they are drawn
 * @property {boolean[]} allowed which thresholds meet the floors
 * @property {{precision?: number, recall?: number}} floors
 * @property {number[]} costs
 * @property {Record<"bias" | "variance" | "mse", number[]> | null} entities the errors, where entities are counted
 * @typedef {Own & import("./count.js").Data} Data
 */

const SIDE_BY_SIDE = 720;
const PANELS = { "ROC curve": roc, Error: errors, "Precision and recall": precisionRecall, Cost: cost };
/** The room that a panel takes, with its title, axis and key. */
const PANEL_HEIGHT = 256;

/** @extends {Picture<Data>} */
class Threshold extends Picture {
  /** @param {ConstructorParameters<typeof Picture<Data>>} parts */
  constructor(...parts) {
    super(...parts);
    const along = (/** @type {number} */ x) => this.data.sweep.places.map((place) => place - x);
    /** @type {Record<string, (x: number, y: number) => number[]>} */
    const onCurves = {
      "ROC curve": (x, y) =>
        this.data.sweep.fpr.map((fpr, i) => Math.hypot(SCALES.root.place(fpr) - x, this.data.sweep.tpr[i] - y)),
      "Precision and recall": (x, y) => {
        const { at, range } = this.now;
        const { tpr, fpr } = this.data.sweep;
        const precisions = tpr.map((each, i) => precision({ ...at, prevalence: range[0], tpr: each, fpr: fpr[i] }));
        return tpr.map((each, i) => Math.hypot(each - x, (precisions[i] || 0) - y));
      },
    };
    this.areas = Object.fromEntries(
      ["Threshold", ...this.data.panels].map((name) => [name, this.area(name, onCurves[name] ?? along)]),
    );
    const complaint = add(this.root, "div", { class: "ql-complaint", role: "alert" });
    this.typed = add(this.root, "div", { class: "ql-typed" });
    add(this.typed, "span").textContent = "Threshold";
    this.box = new Box(this.typed, complaint, (value) => {
      this.move(nearest(this.data.typed.map((each) => each - value)));
      release(this.send);
    });
  }

  get now() {
    return onSweep(this.data.sweep, this.current(this.data.values));
  }

  /** @param {string} name @param {(x: number, y: number) => number[]} gaps from the pointer to each threshold */
  area(name, gaps) {
    const area = add(this.root, "div", { class: "ql-area", role: "slider", tabindex: "0", "aria-label": name });
    const done = () => release(this.send);
    drag(area, { move: (x, y) => this.move(nearest(gaps(x, y))), release: done });
    keys(area, { step: (across, up) => this.move(this.now.index + across + up), release: done });
    return area;
  }

  /** @param {number} wanted */
  move(wanted) {
    const { key, thresholds } = this.data.sweep;
    const index = clamp(wanted, 0, thresholds.length - 1);
    if (index === this.now.index) this.preview();
    else hold({ [key]: thresholds[index] });
  }

  /** @param {number} width */
  shapes(width) {
    const { data } = this;
    const { at, index, range } = this.now;
    const wide = width >= SIDE_BY_SIDE;
    const linked = data.panels.length > 0;
    const left = wide ? Math.round((linked ? 0.57 : 0.64) * width) : width;
    const tall = wide ? (linked ? 490 : 400) : 350;
    const [x, y] = wide ? [left + 32, 0] : [0, tall + 16];
    // Two panels stand beside the scores and two below them. On a phone, all four stand below.
    const panels = data.panels.map((name, i) => {
      const [from, to] = wide && i === 2 ? [0, left] : [x, width];
      const row = wide ? Math.min(i, 2) : i;
      return { name, frame: { x: from + 52, y: y + 36 + row * PANEL_HEIGHT, width: to - from - 52, height: 140 } };
    });
    const [low, high] = [Math.min(...data.typed), Math.max(...data.typed)];
    this.box.show("Threshold", data.typed[index], { unit: "number", low, high });
    this.place(this.typed, { x: 0, y: -2, width: wide ? left : left - 68, height: 30 });
    const values = { "aria-valuemin": low, "aria-valuemax": high, "aria-valuenow": data.typed[index] };
    for (const { name, frame } of [
      { name: "Threshold", frame: { x: 0, y: 32, width: left, height: tall - 60 } },
      ...panels,
    ]) {
      this.place(this.areas[name], frame);
      update(this.areas[name], { ...values, "aria-valuetext": data.sweep.names[index] });
    }
    const beside = linked
      ? panels.map(({ name, frame }) => group(PANELS[name](data, at, index, frame, range)))
      : [group(count(data, at, width - x, wide ? tall : 340), x, y)];
    return {
      shapes: [group(scores(data, at, index, left, tall)), ...beside],
      height: y + (linked ? (wide ? 3 : 4) * PANEL_HEIGHT : wide ? tall : 340),
    };
  }
}

export default component(Threshold);
