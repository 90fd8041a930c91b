// Compares a range of time with the rest of the recording, or with another range.
import {UNCHANGED_COLOR} from '../colors.js';
import {CHANGED} from '../profile.js';
import {selfNodes} from '../self_weight.js';
import {eventOf, joinSiblings} from './recording.js';
import {threadMask, weightWithin} from './selection.js';
import {findScale, judgeDifferences, TEST_SLICES} from './significance.js';

/** @typedef {import('../profile.js').Frame} Frame */
/** @typedef {import('./recording.js').Recording} Recording */
/** @typedef {import('./selection.js').Selection} Selection */
/** @typedef {import('./significance.js').Measured} Measured */
/**
 * The tree that is compared. `places` has its node for each of the recording's, or -1 if the stack does not count.
 * @typedef {{frames: Frame[], parent: Uint32Array, frame: Uint32Array, places: Uint32Array | Int32Array}} ComparedTree
 */

// As in graph/palette.c.
const GROWN_COLORS = [0xfad3c4, 0xf0593f], SHRUNK_COLORS = [0xc5dff5, 0x4a9be0];

/** @param {number} ratio Of after to before. */
function colorOfRatio(ratio) {
	const strength = Math.min(Math.abs(Math.log2(ratio)), 1), [faint, strong] = ratio > 1 ? GROWN_COLORS : SHRUNK_COLORS;
	let color = 0;
	for (const shift of [0, 8, 16]) color |= Math.round((faint >> shift & 255) * (1 - strength) + (strong >> shift & 255) * strength) << shift;
	return color;
}

/** @type {[string, number][]} */
export const CHANGE_LEGEND = [['gone, or halved', colorOfRatio(0.5)], ['-15%', colorOfRatio(0.85)], ['no significant change', UNCHANGED_COLOR],
	['+15%', colorOfRatio(1.15)], ['+50%', colorOfRatio(1.5)], ['new, or doubled', colorOfRatio(2)]];

/** As in diff, frames are one function if their stable names are equal. @param {Recording} recording @returns {ComparedTree} */
export function alignByName(recording) {
	/** @type {Frame[]} */
	const frames = [];
	const indexOfName = new Map();
	const aligned = recording.frames.map((frame, index) => {
		const name = recording.stableNames[index];
		if (!indexOfName.has(name)) indexOfName.set(name, frames.push({...frame, name}) - 1);
		const known = frames[indexOfName.get(name)];
		if (frame.isCode && (!known.isCode || frame.kind === 'user')) Object.assign(known, {kind: frame.kind, isCode: true});
		if (frame.module !== known.module) known.module = '';
		known.inlined &&= frame.inlined;
		return indexOfName.get(name);
	});
	return {frames, ...joinSiblings(recording.parent, (node) => aligned[recording.frame[node]], frames.length)};
}

/**
 * The own amounts of one side, and its weights in each slice of its time.
 * @param {Recording} recording @param {ComparedTree} tree @param {Selection} selection @param {number[]} range @param {boolean} isOutside
 */
function countSide(recording, tree, selection, [from, to], isOutside) {
	const {timed, span} = eventOf(recording, selection.event), mask = threadMask(recording, selection), size = tree.parent.length;
	const weight = new Float64Array(size), samples = new Float64Array(size), slices = new Float64Array(size * TEST_SLICES);
	const [first, last] = isOutside ? span : [Math.max(from, span[0]), Math.min(to, span[1])];
	for (let row = 0; row < timed.time.length; row++) {
		const node = tree.places[timed.node[row]];
		if (!mask[timed.thread[row]] || node < 0) continue;
		const inside = weightWithin(timed, row, from, to, recording.step), part = isOutside ? timed.weight[row] - inside : inside;
		if (!part) continue;
		const position = last > first ? (timed.time[row] - first) / (last - first) : 0;
		weight[node] += part;
		samples[node] += timed.count[row];
		slices[(Math.min(Math.max(Math.ceil(position * TEST_SLICES), 1), TEST_SLICES) - 1) * size + node] += part;
	}
	return {weight, samples, slices};
}

/** Makes a table of own amounts: the self of each function, the total of each node, and then its self. @param {ComparedTree} tree */
function spreaderOf({frames, parent, frame}) {
	const size = parent.length, selves = selfNodes(parent, (node) => frames[frame[node]]);
	return (/** @type {Float64Array} */ own, table = new Float64Array(frames.length + 2 * size)) => {
		const totals = table.fill(0, 0, frames.length).subarray(frames.length);
		totals.set(own);
		totals.set(own, size);
		for (let node = size - 1; node > 0; node--) {
			totals[parent[node]] += totals[node];
			if (selves[node]) table[frame[selves[node]]] += own[node];
		}
		return table;
	};
}

/** Each slice is compared with its neighbour, since a program's phases are no noise. @param {ComparedTree} tree @param {ReturnType<countSide>} side @returns {Measured} */
function measureSide(tree, side) {
	const spread = spreaderOf(tree), size = tree.parent.length, root = tree.frames.length;
	const weight = spread(side.weight), samples = spread(side.samples);
	const [table, previous, unevenness] = Array.from({length: 3}, () => new Float64Array(weight.length));
	const present = Uint32Array.from(weight.keys()).filter((i) => weight[i]);
	for (let slice = 0; slice < TEST_SLICES; slice++) {
		const part = spread(side.slices.subarray(slice * size, (slice + 1) * size), table)[root] / weight[root];
		for (let at = 0; at < present.length; at++) {
			const i = present[at], residual = table[i] - part * weight[i];
			if (slice) unevenness[i] += (residual - previous[i]) ** 2 / 2 * TEST_SLICES / (TEST_SLICES - 1);
			previous[i] = residual;
		}
	}
	for (const i of present) {
		const binomial = weight[i] ** 2 / samples[i] * (1 - weight[i] / weight[root]);
		unevenness[i] = binomial > 0 ? unevenness[i] / binomial : 0;
	}
	return {weight, samples, unevenness};
}

/** @param {Measured[]} sides @param {number} start @param {number} [end] */
function partOfSides(sides, start, end) {
	return /** @type {import('./significance.js').MeasuredPair} */ (sides.map(({weight, samples, unevenness}) =>
		({weight: weight.subarray(start, end), samples: samples.subarray(start, end), unevenness: unevenness.subarray(start, end)})));
}

/**
 * The selection's range is what came after. Null if a side has no weight.
 * @param {Recording} recording @param {Selection} selection
 * @param {[number, number] | null} other In whole steps; null for the rest.
 * @param {ComparedTree} tree
 */
export function compareRanges(recording, selection, other, tree = alignByName(recording)) {
	const range = [selection.from ?? 0, selection.to ?? Infinity], root = tree.frames.length, size = tree.parent.length;
	const before = countSide(recording, tree, selection, other ?? range, !other), after = countSide(recording, tree, selection, range, false);
	if (!before.weight.some(Boolean) || !after.weight.some(Boolean)) return null;
	const sides = [measureSide(tree, before), measureSide(tree, after)], functions = partOfSides(sides, 0, root);
	const totals = /** @type {import('./significance.js').SideTotals} */ (sides.map((side) => ({weight: side.weight[root], samples: side.samples[root]})));
	const scale = findScale(functions, totals), ofFunctions = judgeDifferences(functions, totals, scale);
	const {verdicts: ofNodes, margins} = judgeDifferences(partOfSides(sides, root), totals, scale, size);

	/** @param {number} i */
	const ratioAt = (i) => sides[1].weight[i] / (scale.factor * sides[0].weight[i]);
	const frames = tree.frames.map((frame, i) =>
		({...frame, verdict: ofFunctions.verdicts[i], margin: ofFunctions.margins[i],
			color: ofFunctions.verdicts[i] === CHANGED ? colorOfRatio(ratioAt(i)) : UNCHANGED_COLOR}));
	const verdicts = new Uint8Array(size), colors = new Uint32Array(size).fill(UNCHANGED_COLOR);
	for (let node = 0; node < size; node++) {
		verdicts[node] = ofNodes[node] + 4 * ofNodes[size + node];
		if (ofNodes[node] === CHANGED) colors[node] = colorOfRatio(ratioAt(root + node));
		else if (ofNodes[size + node] === CHANGED) colors[node] = colorOfRatio(ratioAt(root + size + node));
	}
	const changes = frames.flatMap(({name, verdict}, i) => (verdict === CHANGED
		? [{name, before: scale.factor * sides[0].weight[i], after: sides[1].weight[i], pValue: ofFunctions.pValues[i]}] : []));
	changes.sort((a, b) => Math.abs(b.after - b.before) - Math.abs(a.after - a.before));
	return {
		frames, parent: tree.parent, frame: tree.frame, weight: after.weight, samples: after.samples,
		quantity: eventOf(recording, selection.event).quantity,
		before: {weight: before.weight.map((weight) => weight * scale.factor), samples: before.samples},
		verdicts, margins: {total: margins.subarray(0, size), self: margins.subarray(size)}, colors, judgesNoise: true, scale, changes,
	};
}
