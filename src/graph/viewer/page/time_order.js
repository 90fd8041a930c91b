// Lays out one thread's samples as a chart in the order of time.
import {countEarlier} from './time_bins.js';
import {spanLength} from './time_scale.js';

/** @typedef {import('./time_bins.js').Series} Series */
/** @typedef {import('./time_scale.js').Span} Span */
/** In pixels. @typedef {{node: number, left: number, right: number}} TimeBox */

const NO_STACK = -1;
// Wide enough for a label.
const SLICE_PIXELS = 90;

/** Each node's position in a walk of the tree. @param {Uint32Array} parent */
export function walkRanks(parent) {
	const sizes = new Uint32Array(parent.length).fill(1), ranks = new Uint32Array(parent.length), next = new Uint32Array(parent.length);
	for (let node = parent.length - 1; node > 0; node--) sizes[parent[node]] += sizes[node];
	next[0] = 1;
	for (let node = 1; node < parent.length; node++) {
		ranks[node] = next[parent[node]];
		next[parent[node]] += sizes[node];
		next[node] = ranks[node] + 1;
	}
	return ranks;
}

/** @param {Series} series @param {ArrayLike<number>} samples @param {Span} span @param {Int32Array} stacks */
function placeEachSample({time, node, weight, nsPerWeight, step}, samples, span, stacks) {
	const pixelsPerNs = stacks.length / spanLength(span);
	const gaps = Float64Array.from({length: samples.length - 1}, (_, i) => time[samples[i + 1]] - time[samples[i]]).sort();
	const usualGap = gaps[gaps.length >> 1] ?? 0;
	for (let i = 0; i < samples.length; i++) {
		const sample = samples[i], gap = time[samples[i + 1]] - time[sample];
		let length = Math.max(nsPerWeight ? weight[sample] * nsPerWeight : usualGap, step);
		// A late timer is no pause in the work.
		if (gap < 1.5 * length) length = gap;
		const start = (time[sample] - span[0]) * pixelsPerNs, left = Math.floor(start);
		const right = Math.max(Math.floor(start + length * pixelsPerNs), left + 1);
		if (right > 0) stacks.fill(node[sample], Math.max(left, 0), right);
	}
}

/**
 * Within a slice, stacks share the pixels by weight. A slice that is much lighter than the heaviest leaves some blank.
 * @param {Series} series @param {ArrayLike<number>} samples @param {Span} span @param {Int32Array} stacks @param {Uint32Array} ranks @param {number} sliceLength
 */
function placeSlices({time, node, weight, nsPerWeight}, samples, span, stacks, ranks, sliceLength) {
	const weights = new Float64Array(ranks.length), pixelsPerNs = stacks.length / spanLength(span), slices = [];
	// A wait that outlasts its slice goes on in the next.
	/** @type {number[]} */
	let unfinished = [];
	for (let i = 0, from = span[0]; from < span[1]; from += sliceLength) {
		/** @type {number[]} */
		const nodes = [];
		const to = from + sliceLength, earlier = unfinished;
		let total = 0;
		/** @param {number} sample */
		const add = (sample) => {
			const end = time[sample] + weight[sample] * nsPerWeight;
			const part = nsPerWeight ? Math.min(end, to) - Math.max(time[sample], from) : weight[sample];
			if (end > to) unfinished.push(sample);
			if (part <= 0) return;
			if (!weights[node[sample]]) nodes.push(node[sample]);
			weights[node[sample]] += part;
			total += part;
		};
		unfinished = [];
		earlier.forEach(add);
		for (; i < samples.length && time[samples[i]] < to; i++) add(samples[i]);
		nodes.sort((a, b) => ranks[a] - ranks[b]);
		slices.push({from, nodes, total, weights: nodes.map((each) => weights[each])});
		for (const each of nodes) weights[each] = 0;
	}
	const full = 0.8 * Math.max(...slices.map((slice) => slice.total)) || 1;
	for (const slice of slices) {
		const left = Math.round((slice.from - span[0]) * pixelsPerNs);
		const room = Math.round((slice.from + sliceLength - span[0]) * pixelsPerNs) - left;
		const pixels = Math.ceil(room * Math.min(slice.total / full, 1));
		for (let x = 0, at = 0, passed = slice.weights[0]; x < pixels; x++) {
			while (passed < (x + 0.5) / pixels * slice.total) passed += slice.weights[++at];
			stacks[left + x] = slice.nodes[at];
		}
	}
}

/**
 * Returns the stack at each pixel, and the length of time within which they are merged, or 0.
 * @param {Series} series
 * @param {ArrayLike<number>} samples Indexes of one thread's, in order.
 * @param {Span} span
 * @param {number} width
 * @param {Uint32Array} ranks
 */
export function stacksByPixel(series, samples, span, width, ranks) {
	const stacks = new Int32Array(width).fill(NO_STACK);
	let changes = 0, sharesTimes = false;
	for (let i = 1; i < samples.length && changes <= width; i++) {
		changes += Number(series.node[samples[i]] !== series.node[samples[i - 1]]);
		sharesTimes ||= series.time[samples[i]] === series.time[samples[i - 1]];
	}
	if (changes <= width && !sharesTimes) {
		placeEachSample(series, samples, span, stacks);
		return {stacks, sliceLength: 0};
	}
	const sliceCount = changes <= width ? width : Math.ceil(width / SLICE_PIXELS);
	const sliceLength = series.step * Math.ceil(spanLength(span) / sliceCount / series.step);
	placeSlices(series, samples, span, stacks, ranks, sliceLength);
	return {stacks, sliceLength};
}

/**
 * The boxes of each depth, from the root's children on, or from the leaves.
 * @param {Int32Array} stacks @param {{parent: Uint32Array, frame: Uint32Array}} tree @param {boolean} fromLeaves
 */
export function boxesOfPixels(stacks, {parent, frame}, fromLeaves) {
	/** @type {TimeBox[][]} */
	const rows = [];
	for (let left = 0, right = 1; left < stacks.length; left = right++) {
		while (stacks[right] === stacks[left]) right++;
		const path = [];
		for (let node = stacks[left]; node > 0; node = parent[node]) path.push(node);
		let continues = true;
		for (const [depth, node] of (fromLeaves ? path : path.reverse()).entries()) {
			const row = rows[depth] ??= [], last = row[row.length - 1];
			continues &&= last?.right === left && frame[last.node] === frame[node];
			if (continues) last.right = right;
			else row.push({node, left, right});
		}
	}
	return rows;
}

/**
 * The indexes of the samples that reach into the span, for each row.
 * @param {Series} series @param {Span} span @param {Int32Array} rowOfThread @param {number} rowCount
 */
export function samplesByRow({time, thread, weight, nsPerWeight, longest}, span, rowOfThread, rowCount) {
	/** @type {number[][]} */
	const rows = Array.from({length: rowCount}, () => []);
	for (let i = countEarlier(time, span[0] - longest), end = countEarlier(time, span[1]); i < end; i++) {
		const row = rowOfThread[thread[i]];
		if (row >= 0 && (time[i] >= span[0] || time[i] + weight[i] * nsPerWeight > span[0])) rows[row].push(i);
	}
	return rows;
}
