// Adds up the samples of an event, a range of time and some threads, as the command line's filters do.
import {eventOf} from './recording.js';
import {countEarlier} from './time_bins.js';

/** @typedef {import('./recording.js').Columns} Columns */
/** @typedef {import('./recording.js').Recording} Recording */
/**
 * @typedef {object} Selection
 * @property {import('./recording.js').EventChoice} event
 * @property {number | null} from In nanoseconds and whole steps; null for the whole recording.
 * @property {number | null} to Not part of the range.
 * @property {number[] | null} threads Indexes into the recording's; null for all.
 */
/** @typedef {{weight: Float64Array, samples: Float64Array}} Amounts */

/**
 * The nearest range that the page can tell exactly. It has at least one step.
 * @param {Recording} recording @param {[number, number]} range @returns {[number, number]}
 */
export function snapRange({step, duration, given}, range) {
	const first = Math.floor(given[0] / step) * step;
	const from = Math.max(Math.min(Math.round(range[0] / step) * step, duration - step), first);
	return [from, Math.max(Math.min(Math.round(range[1] / step) * step, duration), from + step)];
}

/**
 * What a state names and the recording lacks is left out.
 * @param {Recording} recording @param {Pick<import('../state.js').State, 'event' | 'time' | 'threads'>} state @returns {Selection}
 */
export function selectionOf(recording, state) {
	const [from, to] = state.time && recording.step ? snapRange(recording, state.time) : [null, null];
	const tids = new Set(state.threads);
	const threads = recording.threads.flatMap(({tid}, index) => (tids.has(tid) ? [index] : []));
	return {event: eventOf(recording, state.event), from, to, threads: threads.length ? threads : null};
}

/** By thread, 1 if it is selected. @param {Recording} recording @param {Selection} selection */
export function threadMask(recording, {threads}) {
	const mask = new Uint8Array(recording.threads.length || 1).fill(threads ? 0 : 1);
	for (const thread of threads ?? []) mask[thread] = 1;
	return mask;
}

/** @param {Float64Array} column */
export function columnSum(column) {
	let sum = 0;
	for (let i = 0; i < column.length; i++) sum += column[i];
	return sum;
}

/** What a row weighs before a time that is in whole steps. @param {Columns} columns @param {number} row @param {number} time @param {number} step */
function weightBefore(columns, row, time, step) {
	const steps = (time - columns.time[row]) / step;
	if (steps <= 0) return 0;
	if (steps >= columns.wait[row]) return columns.weight[row];
	return columns.head[row] + (steps - 1) * step * columns.count[row];
}

/** A wait is cut at the edges. @param {Columns} columns @param {number} row @param {number} from @param {number} to @param {number} step */
export function weightWithin(columns, row, from, to, step) {
	return weightBefore(columns, row, to, step) - weightBefore(columns, row, from, step);
}

/**
 * @param {Amounts} amounts @param {Columns} columns @param {'node' | 'stack'} level @param {Uint8Array} mask
 * @param {number[]} rows The first and the end.
 * @param {1 | -1} sign
 */
function addWholeRows({weight, samples}, columns, level, mask, [first, end], sign) {
	const {thread, weight: weights, count, [level]: nodes} = columns;
	for (let row = first; row < end; row++) {
		if (!mask[thread[row]]) continue;
		const node = nodes[row];
		weight[node] += sign * weights[row];
		samples[node] += sign * count[row];
	}
}

/** By the column of nodes. @type {WeakMap<Uint32Array, {amounts: Amounts, threads: string, rows: number[]}>} */
const lastRanges = new WeakMap();

/**
 * A drag changes a range by little, so the last one's amounts are corrected at its ends.
 * @param {Amounts} amounts All zero.
 * @param {Columns} columns @param {'node' | 'stack'} level @param {Uint8Array} mask @param {number[]} rows
 */
function addRange(amounts, columns, level, mask, rows) {
	const [first, end] = rows, threads = mask.join(''), last = lastRanges.get(columns[level]);
	if (last?.threads === threads && Math.abs(first - last.rows[0]) + Math.abs(end - last.rows[1]) < end - first) {
		const [oldFirst, oldEnd] = last.rows;
		amounts.weight.set(last.amounts.weight);
		amounts.samples.set(last.amounts.samples);
		for (const left of [[oldFirst, first], [end, oldEnd]]) addWholeRows(amounts, columns, level, mask, left, -1);
		for (const joined of [[first, oldFirst], [oldEnd, end]]) addWholeRows(amounts, columns, level, mask, joined, 1);
	} else {
		addWholeRows(amounts, columns, level, mask, rows, 1);
	}
	// Subtracting from a sum that was rounded would leave a remainder.
	if (Number.isSafeInteger(columnSum(amounts.weight))) lastRanges.set(columns[level], {amounts, threads, rows});
}

/**
 * The result must not be changed, since the next may start from it.
 * @param {Recording} recording @param {Selection} selection
 * @param {'node' | 'stack'} level Whether the amounts are by the recording's nodes or by those of its stacks.
 * @returns {Amounts}
 */
export function amountsOf(recording, selection, level) {
	const size = (level === 'node' ? recording : recording.stacks).parent.length;
	const weight = new Float64Array(size), samples = new Float64Array(size);
	const event = eventOf(recording, selection.event), mask = threadMask(recording, selection);
	const {timed, untimed} = event, {from, to} = selection;

	if (from === null || to === null) {
		for (const columns of [timed, untimed]) addWholeRows({weight, samples}, columns, level, mask, [0, columns.time.length], 1);
	} else if (!event.hasWaits) {
		addRange({weight, samples}, timed, level, mask, [countEarlier(timed.time, from), countEarlier(timed.time, to)]);
	} else {
		const nodes = timed[level];
		for (let row = 0, end = countEarlier(timed.time, to); row < end; row++) {
			const inside = mask[timed.thread[row]] && weightWithin(timed, row, from, to, recording.step);
			if (!inside) continue;
			weight[nodes[row]] += inside;
			samples[nodes[row]] += timed.count[row];
		}
	}
	return {weight, samples};
}

/** @param {Recording} recording @param {Selection} selection @returns {Amounts} */
function otherAmountsOf(recording, selection) {
	const {otherEvent, parent} = recording;
	if (otherEvent === undefined) return {weight: new Float64Array(parent.length), samples: new Float64Array(parent.length)};
	return amountsOf(recording, {...selection, event: otherEvent}, 'node');
}

/** By node, if the event has joined stacks. @param {Recording} recording @param {Selection} selection */
function joinedWeightsOf(recording, selection) {
	const {timed, untimed} = eventOf(recording, selection.event), {from, to} = selection;
	if (!timed.joined && !untimed.joined) return undefined;
	const weights = new Float64Array(recording.parent.length), mask = threadMask(recording, selection);
	const isWhole = from === null || to === null;
	for (const columns of isWhole ? [timed, untimed] : [timed]) {
		const {joined = [], thread, node, weight} = columns;
		for (let row = 0; row < joined.length; row++)
			if (joined[row] && mask[thread[row]]) weights[node[row]] += isWhole ? weight[row] : weightWithin(columns, row, from, to, recording.step);
	}
	return weights;
}

/** @param {Recording} recording @param {Selection} selection @returns {import('../profile.js').Profile} */
export function profileOf(recording, selection) {
	const {frames, parent, frame} = recording, {quantity, isWall, facts} = eventOf(recording, selection.event);
	const other = facts.ratio && {...otherAmountsOf(recording, selection), scale: facts.ratio};
	return {frames, parent, frame, quantity, isWall, other, joined: joinedWeightsOf(recording, selection), ...amountsOf(recording, selection, 'node')};
}
