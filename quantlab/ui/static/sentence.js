// A sentence that follows the controls while they are held. The wording is Python's, and so is the sentence at rest.

import { bias, breakEven, flaggedShare, inShares, matrix, mse } from "./formulas.js";
import { add, component, Part, update } from "./part.js";
import { onSweep } from "./sweep.js";
import { error, isRough, labelsToPay, parts, WAYS, winner } from "./ways.js";
import { expected, percent, points, rows } from "./words.js";

/** Each gives the name of the wording that applies, and the words for its gaps. */
const WRITERS = {
  /** @param {import("./formulas.js").Case} at */
  surface(at) {
    const unbiased = breakEven(at) === Number.POSITIVE_INFINITY;
    return {
      wording: unbiased ? "unbiased" : "biased",
      truth: percent(at.prevalence),
      flagged: percent(flaggedShare(at)),
      bias: points(bias(at), true),
      noise: points(inShares.variance(at)),
      error: points(inShares.mse(at)),
      rows: rows(at.n),
      part: unbiased ? "" : percent(bias(at) ** 2 / mse(at)),
      enough: unbiased ? "" : rows(Math.max(Math.floor(breakEven(at) + 0.5), 1)),
    };
  },

  /** @param {import("./ways.js").Study} at */
  best(at) {
    const rival = winner(at, WAYS.slice(1));
    return {
      wording: isRough(at, rival) ? "rough" : `${rival} ${winner(at) === "raw" ? "loses" : "wins"} fair`,
      labels: rows(at.labels, "label"),
      raw: points(error(parts(at, "raw"))),
      rival: points(error(parts(at, rival))),
    };
  },

  /** @param {import("./ways.js").Study} at */
  pays(at) {
    const [byValues, byRates] = WAYS.slice(2).map((way) => {
      const labels = labelsToPay(at, way);
      if (!Number.isFinite(labels)) return ["never", ""];
      return [isRough({ ...at, labels }, way) ? "rough" : "fair", rows(labels, "label")];
    });
    return { wording: `${byValues[0]} ${byRates[0]}`, by_values: byValues[1], by_rates: byRates[1] };
  },

  /** @param {import("./sweep.js").Values} values @param {import("./sweep.js").Sweep} sweep */
  threshold(values, sweep) {
    const { at, index } = onSweep(sweep, values);
    const { fp, fn } = matrix(at);
    const cancel = Math.abs(fp - fn) <= (fp + fn) / 10;
    return {
      wording: fp + fn === 0 ? "perfect" : cancel ? "cancel" : fp > fn ? "over" : "under",
      threshold: sweep.names[index],
      truth: percent(at.prevalence),
      flagged: percent(flaggedShare(at)),
      fp: expected(fp),
      fn: expected(fn),
    };
  },
};

/**
 * @typedef {object} Data
 * @property {keyof typeof WRITERS} writer
 * @property {Record<string, string>} wordings with {gaps} and **bold** words
 * @property {string} longest
 * @property {any} values
 * @property {any} [sweep]
 */

/** @extends {Part<Data>} */
class Sentence extends Part {
  /** @param {ConstructorParameters<typeof Part<Data>>} parts */
  constructor(...parts) {
    super(...parts);
    this.root.classList.add("ql-sentence");
    this.room = add(this.root, "p", { class: "ql-room", "aria-hidden": "true" });
    this.said = add(this.root, "p", { class: "ql-said" });
  }

  draw() {
    update(this.room, { "data-words": this.data.longest });
    this.preview();
  }

  preview() {
    const { writer, wordings, values, sweep } = this.data;
    const now = this.current(values);
    this.said.replaceChildren();
    if (JSON.stringify(now) === JSON.stringify(values)) return;
    const gaps = /** @type {Record<string, string>} */ (WRITERS[writer](now, sweep));
    wordings[gaps.wording].split("**").forEach((part, i) => {
      add(this.said, i % 2 ? "b" : "span").textContent = part.replace(/{(\w+)}/g, (_, name) => gaps[name]);
    });
  }
}

export default component(Sentence);
