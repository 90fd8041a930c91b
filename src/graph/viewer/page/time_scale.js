// The arithmetic of a time axis. Times are nanoseconds since the start of the recording.

/** It holds its start but not its end. @typedef {[number, number]} Span */

const ONE_SECOND = 1e9;
const ROUND_SECONDS = [1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 10800, 21600, 43200, 86400];

/** @param {Span} span */
export const spanLength = (span) => span[1] - span[0];

/** The shortest round length of time that is at least so long. @param {number} least */
function roundLength(least) {
	if (least > ONE_SECOND) return ONE_SECOND * (ROUND_SECONDS.find((seconds) => seconds * ONE_SECOND >= least) ?? 86400 * Math.ceil(least / 86400e9));
	const power = 10 ** Math.floor(Math.log10(Math.max(least, 1)));
	return power * ([1, 2, 5].find((factor) => factor * power >= least) ?? 10);
}

/** @param {Span} span @param {number} most */
export function timeTicks(span, most) {
	const interval = roundLength(spanLength(span) / Math.max(most, 1)), times = [];
	for (let i = Math.ceil(span[0] / interval); i * interval <= span[1]; i++) times.push(i * interval);
	return {interval, times};
}

/** How many decimals of a second tell apart times that differ by `interval`. @param {number} interval */
const decimalsOfSecond = (interval) => Math.min(Math.max(9 - Math.floor(Math.log10(interval)), 0), 9);

/** @param {number} time @param {number} interval */
export const secondsLabel = (time, interval) => `${(time / ONE_SECOND).toFixed(decimalsOfSecond(interval))} s`;

/** In UTC. @param {number} wallClock Of time 0, in milliseconds since 1970. @param {number} time @param {number} interval */
export function clockLabel(wallClock, time, interval) {
	const decimals = Math.min(decimalsOfSecond(interval), 3);
	return new Date(wallClock + time / 1e6).toISOString().slice(-13, decimals ? decimals - 4 : -5);
}

/** @param {number} length */
export function lengthLabel(length) {
	const units = /** @type {const} */ ([[3600e9, 'h', 2], [60e9, 'min', 2], [1e9, 's', 1], [1e6, 'ms', 1], [1e3, 'µs', 1]]);
	const [size, name] = units.find(([unit, , least]) => length >= least * unit) ?? [1, 'ns'];
	return `${Number((length / size).toPrecision(3))} ${name}`;
}

/** Moves it, and cuts it only if it is longer than the whole. @param {number} from @param {number} length @param {Span} whole @returns {Span} */
export function spanWithin(from, length, whole) {
	const kept = Math.min(Math.round(length), spanLength(whole));
	const start = Math.min(Math.max(Math.round(from), whole[0]), whole[1] - kept);
	return [start, start + kept];
}

/** `anchor` keeps its place on the screen. @param {Span} span @param {number} factor @param {number} anchor @param {Span} whole @param {number} shortest */
export function zoomedSpan(span, factor, anchor, whole, shortest) {
	const length = Math.max(spanLength(span) * factor, shortest);
	return spanWithin(anchor - (anchor - span[0]) * length / spanLength(span), length, whole);
}

/** A multiple of the recording's step that is round and no longer than a pixel, if it can be. @param {number} perPixel @param {number} step */
export function grainOfPixel(perPixel, step) {
	return step * Math.ceil(10 ** Math.floor(Math.log10(Math.max(perPixel, 1))) / step);
}

/** From either time to the other, on multiples of `grain`, and never empty. @param {number} one @param {number} other @param {number} grain @param {Span} whole @returns {Span} */
export function snappedSpan(one, other, grain, whole) {
	const last = Math.ceil(whole[1] / grain) * grain - grain;
	const from = Math.max(Math.min(Math.round(Math.min(one, other) / grain) * grain, last), whole[0]);
	const to = Math.max(Math.round(Math.max(one, other) / grain) * grain, from + grain);
	return [from, Math.min(to, whole[1])];
}

/**
 * Time runs up each column of cells, and then on to the next.
 * @param {Span} span @param {number} mostColumns @param {number} step A cell is a multiple of it. @param {number} shortestCell
 */
export function heatGrid(span, mostColumns, step, shortestCell) {
	const rows = 20, wanted = roundLength(Math.max(spanLength(span) / mostColumns, shortestCell * rows));
	const cell = step * Math.ceil(wanted / rows / step), column = cell * rows;
	const from = Math.floor(span[0] / column) * column;
	return {from, cell, rows, columns: Math.max(Math.ceil((span[1] - from) / column), 1)};
}
