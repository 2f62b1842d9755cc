// The library's formulas that a preview needs. tests/browser/test_scripts.py holds each against Python's.

/** @typedef {{tpr: number, fpr: number, prevalence: number, n: number}} Case */

/** @param {Case} at */
export const flaggedShare = ({ tpr, fpr, prevalence }) => Math.min(tpr * prevalence + fpr * (1 - prevalence), 1);

/** @param {Case} at */
export const bias = (at) => flaggedShare(at) - at.prevalence;

/** @param {Case} at */
export const variance = (at) => (flaggedShare(at) * (1 - flaggedShare(at))) / at.n;

/** @param {Case} at */
export const mse = (at) => bias(at) ** 2 + variance(at);

/** Each measure as a share, so that all three can be read in points. */
export const inShares = {
  bias,
  variance: (/** @type {Case} */ at) => Math.sqrt(variance(at)),
  mse: (/** @type {Case} */ at) => Math.sqrt(mse(at)),
};

/** The n at which the variance falls to bias². @param {Case} at */
export const breakEven = (at) =>
  Math.abs(bias(at)) < 5e-15 ? Number.POSITIVE_INFINITY : variance({ ...at, n: 1 }) / bias(at) ** 2;

/** @param {Case} at */
export const precision = (at) => (at.tpr * at.prevalence) / flaggedShare(at);

/** Of one row's verdict. @param {Case} at @param {number[]} costs of a false alarm and of a miss */
export const expectedCost = ({ tpr, fpr, prevalence }, [falseAlarm, miss]) =>
  falseAlarm * fpr * (1 - prevalence) + miss * (1 - tpr) * prevalence;

/** @type {(tpr: number, fpr: number, flagged: number) => number} */
export const correctedShare = (tpr, fpr, flagged) => Math.max(0, Math.min(1, (flagged - fpr) / (tpr - fpr)));

/** @type {(tpr: number, flagged: number, prevalence: number) => number} */
export const fprForShare = (tpr, flagged, prevalence) => (flagged - tpr * prevalence) / (1 - prevalence);

/** The average confusion matrix. @param {Case} at */
export function matrix({ tpr, fpr, prevalence, n }) {
  const positives = n * prevalence;
  const negatives = n - positives;
  return { tp: tpr * positives, fp: fpr * negatives, fn: (1 - tpr) * positives, tn: (1 - fpr) * negatives };
}

/** The share flagged in a sample that lies `z` standard deviations from the mean. @param {Case} at @param {number} z */
export function sampleShare(at, z) {
  const q = flaggedShare(at);
  const spread = Math.sqrt(at.n * q * (1 - q));
  const skew = (((1 - 2 * q) * (z ** 2 - 1)) / 6) * Math.min(2 * spread, 1);
  return Math.max(0, Math.min(1, Math.round(at.n * q + spread * z + skew) / at.n));
}

/** The normal distribution function, by its power series. @param {number} z */
function normal(z) {
  if (Math.abs(z) > 7) return z > 0 ? 1 : 0;
  let sum = 0;
  for (let term = z, odd = 3; Math.abs(term) > 1e-17; term *= (z * z) / odd, odd += 2) sum += term;
  return 0.5 + (sum * Math.exp((-z * z) / 2)) / Math.sqrt(2 * Math.PI);
}

/** @param {number} share */
function normalQuantile(share) {
  let z = 0;
  for (let step = 4; step > 1e-10; step /= 2) z += normal(z) < share ? step : -step;
  return z;
}

/** α and β with the threshold moved by each of `shifts`, if the scores are normal. @param {Case} at @param {number[]} shifts */
export function thresholdCurve(at, shifts) {
  const [positive, negative] = [at.tpr, at.fpr].map(normalQuantile);
  return shifts.map((shift) => ({ tpr: normal(positive - shift), fpr: normal(negative - shift) }));
}
