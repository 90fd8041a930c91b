// The test of analysis/significance.c, with the defaults of diff --time. tests/browser/page_data.cjs holds them equal.
import {CHANGED, NOISE, SMALL} from '../profile.js';

/**
 * Some things that were measured on one side, such as the self weights of functions.
 * @typedef {object} Measured
 * @property {Float64Array} weight
 * @property {Float64Array} samples
 * @property {Float64Array} unevenness The variance over slices of time, as a multiple of the binomial one.
 */
/** @typedef {[Measured, Measured]} MeasuredPair Before and after. */
/** @typedef {[{weight: number, samples: number}, {weight: number, samples: number}]} SideTotals */
/** @typedef {{factor: number, variance: number, isSteady: boolean}} Scale The weights before are multiplied by the factor. */

export const TEST_SLICES = 24;
const FALSE_ALARM_RATE = 0.02, LEAST_CHANGE = 0.01, DEGREES_OF_FREEDOM = 2 * (TEST_SLICES - 1) * 2 / 3;
const FEWEST_SAMPLES_TESTED = 6, FEWEST_STEADY_FUNCTIONS = 3, FEWEST_STEADY_SAMPLES = 10, ABSENT_RATIO = 20, Z_95 = 1.96;

/** By the series of erf for small values, and by a continued fraction for the others. @param {number} x At least 0. */
function erfc(x) {
	const density = Math.exp(-x * x) / Math.sqrt(Math.PI);
	if (x < 2) {
		let sum = 0;
		for (let n = 1, term = x; sum + term !== sum; term *= 2 * x * x / (2 * n++ + 1)) sum += term;
		return 1 - 2 * density * sum;
	}
	let denominator = x;
	for (let n = 60; n > 0; n--) denominator = x + n / 2 / denominator;
	return density / denominator;
}

/** @param {number} observed @param {number} expected */
function deviance(observed, expected) {
	if (expected <= 0) return 0;
	return 2 * ((observed > 0 ? observed * Math.log(observed / expected) : 0) - (observed - expected));
}

/** Wallace's approximation takes Student's t to a normal deviate. @param {number} zSquared @param {number} degrees */
function pValue(zSquared, degrees) {
	let z = Math.sqrt(Math.max(zSquared, 0));
	if (degrees) z = Math.sqrt(degrees * Math.log1p(z * z / degrees)) * (8 * degrees + 1) / (8 * degrees + 3);
	return erfc(z / Math.SQRT2);
}

/** The largest p that is significant by Holm's method, or -1. @param {number[]} pValues */
function holmThreshold(pValues) {
	const small = Float64Array.from(pValues.filter((p) => p <= FALSE_ALARM_RATE)).sort();
	let threshold = -1;
	for (let i = 0; i < small.length && small[i] <= FALSE_ALARM_RATE / (pValues.length - i); i++) threshold = small[i];
	return threshold;
}

/** A new function that runs in one stretch is uneven, and is no noise. @param {MeasuredPair} pair @param {number} i @param {SideTotals} totals */
function dispersionOf(pair, i, totals) {
	const shares = pair.map(({weight}, side) => weight[i] / totals[side].weight);
	for (const side of [0, 1]) if (ABSENT_RATIO * shares[side] < shares[1 - side]) return Math.max(1, pair[side].unevenness[i]);
	return Math.max(1, pair[0].unevenness[i], pair[1].unevenness[i]);
}

/** Most functions do not change, so the median of their ratios lines them up. @param {MeasuredPair} functions @param {SideTotals} totals @returns {Scale} */
export function findScale(functions, totals) {
	const [before, after] = functions, ratios = [];
	const smallerPart = Math.min(totals[0].samples, totals[1].samples) / (totals[0].samples + totals[1].samples);
	let precision = 0;
	for (let i = 0; i < before.weight.length; i++) {
		if (!before.weight[i] || !after.weight[i] || (before.samples[i] + after.samples[i]) * smallerPart < FEWEST_STEADY_SAMPLES) continue;
		ratios.push(Math.log(after.weight[i] / before.weight[i]));
		precision += 1 / Math.sqrt(dispersionOf(functions, i, totals) * (1 / before.samples[i] + 1 / after.samples[i]));
	}
	if (ratios.length < FEWEST_STEADY_FUNCTIONS) return {factor: totals[1].weight / totals[0].weight, variance: 0, isSteady: false};
	ratios.sort((a, b) => a - b);
	const median = (ratios[(ratios.length - 1) >> 1] + ratios[ratios.length >> 1]) / 2;
	return {factor: Math.exp(median), variance: Math.PI / 2 * ratios.length / precision ** 2, isSteady: true};
}

/** Weights decide the balance, and counts of samples how far it can be trusted. @param {MeasuredPair} pair @param {number} i @param {SideTotals} totals @param {Scale} scale */
function testDifference(pair, i, totals, scale) {
	const odds = scale.factor * (totals[1].samples / totals[1].weight) / (totals[0].samples / totals[0].weight), part = odds / (1 + odds);
	const before = totals[0].samples * (pair[0].weight[i] / totals[0].weight), after = totals[1].samples * (pair[1].weight[i] / totals[1].weight);
	const count = before + after, rest = totals[0].samples + totals[1].samples - count, dispersion = dispersionOf(pair, i, totals);
	let statistic = deviance(before, count * (1 - part)) + deviance(after, count * part);
	if (!scale.isSteady) statistic += deviance(totals[0].samples - before, rest * (1 - part)) + deviance(totals[1].samples - after, rest * part);
	statistic /= dispersion * Math.max(1, count / (pair[0].samples[i] + pair[1].samples[i])) + scale.variance * count * part * (1 - part);
	return pValue(statistic, dispersion > 1 ? DEGREES_OF_FREEDOM : 0);
}

/**
 * Judges one family of differences.
 * @param {MeasuredPair} pair @param {SideTotals} totals @param {Scale} scale
 * @param {number} twinDistance A leaf's self weight is the same test as its total, which is so far before it.
 */
export function judgeDifferences(pair, totals, scale, twinDistance = Infinity) {
	const [before, after] = pair, pValues = new Float64Array(before.weight.length).fill(1), tested = [];
	/** @param {number} i */
	const isTwin = (i) => i >= twinDistance &&
		pair.every(({weight, samples}) => weight[i] === weight[i - twinDistance] && samples[i] === samples[i - twinDistance]);
	for (let i = 0; i < pValues.length; i++) {
		if (before.samples[i] + after.samples[i] < FEWEST_SAMPLES_TESTED) continue;
		pValues[i] = testDifference(pair, i, totals, scale);
		if (!isTwin(i)) tested.push(pValues[i]);
	}
	const threshold = holmThreshold(tested), least = LEAST_CHANGE * Math.max(scale.factor * totals[0].weight, totals[1].weight);
	const verdicts = new Uint8Array(pValues.length).fill(NOISE);
	for (let i = 0; i < pValues.length; i++)
		if (pValues[i] <= threshold) verdicts[i] = Math.abs(after.weight[i] - scale.factor * before.weight[i]) >= least ? CHANGED : SMALL;
	const margins = Float32Array.from(verdicts, (verdict, i) => {
		if (verdict !== CHANGED) return 0;
		const sampling = pair.reduce((sum, {samples}) => sum + (samples[i] ? 1 / samples[i] : 0), 0);
		return Z_95 * Math.sqrt(dispersionOf(pair, i, totals) * sampling + scale.variance);
	});
	return {verdicts, pValues, margins};
}
