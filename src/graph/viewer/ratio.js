// The ratio of another event to the one that is drawn, as analysis/ratio.c and graph/ratio_colors.c have it.
import {OTHER, OTHER_SAMPLES, SAMPLES, WEIGHT} from './profile.js';

/** @typedef {import('./profile.js').Profile} Profile */
/** @typedef {(column: number) => number} AmountOf */

const FEWEST_SAMPLES_OF_RATIO = 10, RATIO_RANGE = 4;
const FEW_SAMPLES_COLOR = 0xcfd2d6, LOW_RATIO_COLOR = 0x1fb4f0, USUAL_RATIO_COLOR = 0xfbf0b4, HIGH_RATIO_COLOR = 0xf0593f;

/** @param {AmountOf} amount */
export const ratioOf = (amount) => (amount(WEIGHT) ? amount(OTHER) / amount(WEIGHT) : 0);

/** @param {Profile} profile @param {AmountOf} amount */
export function isRatioTrusted({other, quantity}, amount) {
	if (!other || !amount(WEIGHT)) return false;
	if (!quantity.countsSamples) return true;
	const expected = other.scale.samplesPerWeight * amount(WEIGHT);
	return amount(SAMPLES) >= FEWEST_SAMPLES_OF_RATIO &&
		(amount(OTHER_SAMPLES) >= FEWEST_SAMPLES_OF_RATIO || expected >= RATIO_RANGE * FEWEST_SAMPLES_OF_RATIO);
}

/** Undefined unless the profile has another event. @param {Profile} profile @param {AmountOf} amount */
export function colorOfEventRatio(profile, amount) {
	if (!profile.other) return undefined;
	if (!isRatioTrusted(profile, amount)) return FEW_SAMPLES_COLOR;
	const position = amount(OTHER) ? Math.log2(ratioOf(amount) / profile.other.scale.whole) / Math.log2(RATIO_RANGE) : -1;
	const end = position < 0 ? LOW_RATIO_COLOR : HIGH_RATIO_COLOR, part = Math.min(Math.abs(position), 1);
	let color = 0;
	for (const shift of [0, 8, 16]) color |= Math.round((USUAL_RATIO_COLOR >> shift & 255) * (1 - part) + (end >> shift & 255) * part) << shift;
	return color;
}

/** In three digits. @param {import('./profile.js').RatioScale} scale @param {AmountOf} amount */
export function ratioText(scale, amount) {
	const prefixes = ['', 'k', 'M', 'G', 'T'];
	let value = ratioOf(amount) * scale.factor, prefix = 0;
	for (; value >= 999.5 && prefix + 1 < prefixes.length; prefix++) value /= 1000;
	return Number(value.toPrecision(3)) + prefixes[prefix];
}
