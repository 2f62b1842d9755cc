// Positives stand on a line and negatives hang from it, so the threshold cuts out the confusion matrix.

import { ticksAcross } from "./axes.js";
import { ruledOut } from "./curves.js";
import { matrix } from "./formulas.js";
import { clamp } from "./grip.js";
import {
  BOLD,
  dot,
  FAINT,
  group,
  HALO,
  HATCHED,
  INK,
  PAPER,
  rect,
  shape,
  stroke,
  TITLE,
  text,
  widthOf,
} from "./svg.js";
import { expected, number, rows } from "./words.js";

/** @typedef {import("./threshold.js").Data} Data */
/** @typedef {import("./svg.js").Shape} Shape */

/** Both classes' bars on one scale, unless one would vanish: that one is enlarged, and says so. @param {Data} data @param {number} prevalence */
function classes({ positives, negatives }, prevalence) {
  const both = [positives.map((h) => h * prevalence), negatives.map((h) => h * (1 - prevalence))];
  const tallest = Math.max(...both.flat());
  return both.map((bars, i) => {
    const dwarfed = tallest / (Math.max(...bars) || tallest);
    const zoom = dwarfed > 12 ? Number((dwarfed / 3).toPrecision(1)) : 1;
    const name = `Truly ${i ? "negative" : "positive"}${zoom > 1 ? `, drawn ${number(zoom)}× taller` : ""}`;
    return { name, bars: bars.map((h) => h * zoom) };
  });
}

/** @param {Data} data @param {import("./formulas.js").Case} at @param {number} index @param {number} width @param {number} height */
export function scores(data, at, index, width, height) {
  const { colours, sweep } = data;
  const [top, bottom, margin] = [70, height - 46, 50];
  const x = sweep.places[index] * width;
  const [positive, negative] = classes(data, at.prevalence);
  const [up, down] = [Math.max(...positive.bars), Math.max(...negative.bars)];
  const scale = (bottom - top - 2 * margin) / (Math.max(up, down / 4) + Math.max(down, up / 4));
  const middle = top + margin + scale * Math.max(up, down / 4);

  /** @type {(heights: number[], sign: number) => string} */
  const outline = (heights, sign) => {
    const slot = width / heights.length;
    const gap = slot > 9 ? slot / 8 : 0;
    return heights
      .map((h, i) => `M${i * slot + gap / 2} ${middle}v${sign * h * scale}h${slot - gap}V${middle}z`)
      .join("");
  };
  /** @type {(left: number, right: number, paths: Shape[]) => Shape} */
  const side = (left, right, paths) =>
    shape("svg", { x: left, width: right - left, height, viewBox: `${left} 0 ${right - left} ${height}` }, paths);
  /** @type {(d: string, fill: string) => Shape} */
  const right = (d, fill) => shape("path", { d, fill, opacity: 0.55 });
  /** @type {(d: string, fill: string) => Shape} */
  const wrong = (d, fill) => group([fill, HATCHED].map((paint) => shape("path", { d, fill: paint })));
  const [above, below] = [outline(positive.bars, -1), outline(negative.bars, 1)];

  /** @type {(key: "tp" | "fp" | "fn" | "tn", name: string, term: string, y: number) => Shape} */
  const cell = (key, name, term, y) => {
    const [edge, anchor] = key[1] === "p" ? [width - 10, "end"] : [10, "start"];
    const size = { "font-size": width < 480 ? 19 : 24, ...BOLD, "data-cell": key };
    const line = [shape("tspan", size, expected(matrix(at)[key])), shape("tspan", {}, ` ${name}`)];
    return group([
      text(edge, y, line, anchor, { ...HALO, ...(key[0] === "f" && BOLD) }),
      text(edge, y + 18, term, anchor, { ...HALO, ...FAINT }),
    ]);
  };

  return [
    text(0, 18, `${rows(at.n)}${width < 480 ? "" : ", by score"}`, "start", TITLE),
    rect(0, top, width, bottom - top, "none", { stroke: INK, "stroke-opacity": 0.15 }),
    rect(x, top, width - x, bottom - top, colours.raw, { opacity: 0.08 }),
    ruledOut(data, { x: 0, y: top, width, height: bottom - top }),
    side(0, x, [wrong(above, colours.positive), right(below, colours.negative)]),
    side(x, width, [right(above, colours.positive), wrong(below, colours.negative)]),
    stroke(`M0 ${middle}H${width}`, INK, 1, { opacity: 0.6 }),
    group(recommendation(data, width, top, bottom)),
    stroke(`M${x} ${top - 8}V${bottom}`, INK, 3),
    text(10, middle - 12, `▲ ${positive.name}`, "start", HALO),
    text(width - 10, Math.min(middle + 44, bottom - margin - 4), `${negative.name} ▼`, "end", HALO),
    cell("fn", "missed", "false negatives", top + 26),
    cell("tp", "found", "true positives", top + 26),
    cell("tn", "passed", "true negatives", bottom - 26),
    cell("fp", "false alarms", "false positives", bottom - 26),
    group(
      handle(
        sweep.names[index].length > 28 ? `threshold ${data.typed[index]}` : sweep.names[index],
        x,
        top - 22,
        width,
      ),
    ),
    group(ticksAcross(data.ticks, { x: 0, y: top, width, height: bottom - top })),
    text(0, bottom + 41, `${data.axis} →`, "start", FAINT),
  ];
}

/** @param {string} words @param {number} x @param {number} y @param {number} width */
function handle(words, x, y, width) {
  const half = Math.min(26 + widthOf(words, 17) / 2, width / 2);
  const at = clamp(x, half, width - half);
  return [
    rect(at - half, y - 16, 2 * half, 32, INK, { rx: 16 }),
    stroke(`M${at - half + 18} ${y - 6}l-6 6l6 6M${at + half - 18} ${y - 6}l6 6l-6 6`, PAPER, 2),
    text(at, y + 6, words, "middle", { ...BOLD, fill: PAPER, "font-size": 17 }),
    text(at - half - 10, y + 5, at - half > 92 ? "not flagged" : "", "end"),
    text(at + half + 10, y + 5, at + half < width - 66 ? "flagged" : ""),
  ];
}

/** @param {Data} data @param {number} width @param {number} top @param {number} bottom */
function recommendation({ sweep, recommended, colours, typed }, width, top, bottom) {
  if (recommended === null) return [];
  const x = sweep.places[recommended] * width;
  const name = ` recommended: ${typed[recommended]}`;
  return [
    stroke(`M${x} ${top}V${bottom}`, colours.corrected, 2.5, { "stroke-dasharray": "6 4" }),
    dot(x, bottom, 7, colours.corrected),
    text(width, bottom + 41, [shape("tspan", { fill: colours.corrected }, "●"), shape("tspan", {}, name)], "end"),
  ];
}
