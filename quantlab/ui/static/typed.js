// A box in which a slider's value can be typed.

import { add, update, write } from "./part.js";

/** @typedef {"share" | "whole" | "number"} Unit */

/** @param {number} value @param {Unit} unit */
export function spell(value, unit) {
  if (unit === "whole") return value.toLocaleString("en-US");
  if (unit === "number") return String(Number(value.toPrecision(12)));
  const exact = Number((100 * value).toPrecision(10));
  return `${String(exact).length > 9 && value < 0.999 ? Number(exact.toPrecision(4)) : exact}%`;
}

/**
 * Typed text as a value, or NaN. Shares are typed in percent, and a decimal comma is as good as a point.
 * @param {string} typed @param {Unit} unit
 */
export function read(typed, unit) {
  let text = typed.trim().replace("−", "-");
  if (unit === "share") text = text.replace(/\s*%$/, "");
  if (unit === "whole" && /^[1-9]\d{0,2}([,.'\s]\d{3})+$/.test(text)) text = text.replace(/\D/g, "");
  text = text.replace(",", ".");
  const value = /^[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?$/i.test(text) ? Number(text) : Number.NaN;
  if (unit === "whole") return Number.isInteger(value) ? value : Number.NaN;
  return unit === "share" ? Number((value / 100).toPrecision(12)) : value;
}

export class Box {
  /** @type {{unit: Unit, low: number, high: number}} */
  limits = { unit: "number", low: 0, high: 0 };
  shown = "";

  /** @param {Element} parent @param {Element} complaint where a refusal is said @param {(value: number) => void} take */
  constructor(parent, complaint, take) {
    this.complaint = complaint;
    this.input = add(parent, "input", { class: "ql-box", inputmode: "decimal", autocomplete: "off" });
    this.input.onfocus = () => this.input.select();
    this.input.onchange = () => {
      const { unit, low, high } = this.limits;
      const value = read(this.input.value, unit);
      if (value >= low && value <= high) {
        const meant =
          unit === "share" && value > 0 && value < 0.01 && !this.input.value.includes("%") ? 100 * value : 0;
        this.shown = "";
        take(value);
        if (meant && meant <= high)
          write(this.complaint, `Read as ${spell(value, unit)}. For ${spell(meant, unit)}, type that.`);
        return;
      }
      const kind = { share: "percentage", whole: "whole number", number: "number" }[unit];
      this.complain(`Type a ${kind} from ${spell(low, unit)} to ${spell(high, unit)}. It is still ${this.shown}.`);
    };
  }

  /** @param {string} message */
  complain(message) {
    write(this.complaint, message);
    update(this.input, { "aria-invalid": String(Boolean(message)) });
  }

  /** What is being typed stays until the value changes. @param {string} name @param {number} value @param {Box["limits"]} limits */
  show(name, value, limits) {
    this.limits = limits;
    update(this.input, { "aria-label": `${name}, typed`, inputmode: limits.low < 0 ? "text" : "decimal" });
    const text = spell(value, limits.unit);
    if (text === this.shown) return;
    this.shown = this.input.value = text;
    this.input.style.width = `${Math.max(text.length, 5) + 2}ch`;
    this.complain("");
  }
}
