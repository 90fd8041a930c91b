// Sums samples by thread and by time, for the lanes and the heat map.

/** @typedef {import('./time_scale.js').Span} Span */
/**
 * The samples of one event, in the order of time.
 * @typedef {object} Series
 * @property {ArrayLike<number>} time
 * @property {ArrayLike<number>} node
 * @property {ArrayLike<number>} thread
 * @property {ArrayLike<number>} weight
 * @property {number} nsPerWeight 0 unless weights are times; a sample then lasts as long as it weighs.
 * @property {number} step No sample is shorter.
 * @property {number} longest Of the samples.
 */
/** @typedef {{tid: number, pid: number, name: string, process: string}} LaneThread */
/** @typedef {{name: string, id: number, threads: number[], amount: number}} Lane */

/**
 * @param {Pick<Series, 'time' | 'node' | 'thread' | 'weight'>} columns
 * @param {{unit: number, noun: string | null}} quantity
 * @param {number} step
 * @returns {Series}
 */
export function seriesOf({time, node, thread, weight}, quantity, step) {
	const nsPerWeight = quantity.noun === null ? quantity.unit : 0;
	let heaviest = 0;
	for (let i = 0; nsPerWeight && i < weight.length; i++) if (weight[i] > heaviest) heaviest = weight[i];
	return {time, node, thread, weight, nsPerWeight, step, longest: Math.max(heaviest * nsPerWeight, step)};
}

/** @param {ArrayLike<number>} times @param {number} time */
export function countEarlier(times, time) {
	let low = 0, high = times.length;
	while (low < high) {
		const middle = (low + high) >>> 1;
		if (times[middle] < time) low = middle + 1;
		else high = middle;
	}
	return low;
}

/**
 * Returns the weight in each of `binCount` equal parts of the span, row after row. A sample is spread over the time that it lasts.
 * @param {Series} series
 * @param {Span} span
 * @param {number} binCount
 * @param {Int32Array} rowOfThread Negative for a thread that is left out.
 * @param {number} rowCount
 * @param {Uint8Array | null} [nodes] If given, only the stacks that it marks count.
 */
export function binSamples(series, [from, to], binCount, rowOfThread, rowCount, nodes = null) {
	const {time, node, thread, weight, nsPerWeight, step} = series, binsPerNs = binCount / (to - from);
	// The whole bins that a long sample covers are noted as a rise and a fall, and filled in at the end.
	const bins = new Float64Array(rowCount * binCount), rises = new Float64Array(bins.length);
	for (let i = countEarlier(time, from - series.longest), end = countEarlier(time, to); i < end; i++) {
		const row = rowOfThread[thread[i]];
		if (row < 0 || (nodes && !nodes[node[i]])) continue;
		const start = (time[i] - from) * binsPerNs, length = Math.max(weight[i] * nsPerWeight, step) * binsPerNs;
		const left = Math.max(start, 0), right = Math.min(start + length, binCount);
		if (right <= left) continue;
		const first = left | 0, last = Math.min(right | 0, binCount - 1), base = row * binCount, rate = weight[i] / length;
		if (first === last) {
			bins[base + first] += rate * (right - left);
			continue;
		}
		bins[base + first] += rate * (first + 1 - left);
		bins[base + last] += rate * (right - last);
		rises[base + first + 1] += rate;
		rises[base + last] -= rate;
	}
	for (let i = 0, rate = 0; i < bins.length; i++) {
		const next = rate + rises[i];
		// What rounding leaves of a rise and its fall would be drawn as activity.
		rate = next < 1e-9 * rate ? 0 : next;
		bins[i] += rate;
	}
	return bins;
}

/** @param {Float64Array} bins */
export const highestBin = (bins) => bins.reduce((highest, bin) => Math.max(highest, bin), 0);

/** The weight that each thread has within the span. @param {Series} series @param {Span} span @param {number} threadCount */
export function weightsByThread(series, span, threadCount) {
	return binSamples(series, span, 1, Int32Array.from({length: threadCount}, (_, i) => i), threadCount);
}

/** Adds up the threads' bins by row. @param {Float64Array} byThread @param {number} binCount @param {Int32Array} rowOfThread @param {number} rowCount */
export function mergeBins(byThread, binCount, rowOfThread, rowCount) {
	const bins = new Float64Array(rowCount * binCount);
	rowOfThread.forEach((row, thread) => {
		for (let bin = 0; row >= 0 && bin < binCount; bin++) bins[row * binCount + bin] += byThread[thread * binCount + bin];
	});
	return bins;
}

/** Heaviest first. @param {LaneThread[]} threads @param {Float64Array} weights @param {boolean} byProcess */
export function groupLanes(threads, weights, byProcess) {
	/** @type {Map<number, Lane>} */
	const lanes = new Map();
	threads.forEach((thread, index) => {
		const id = byProcess ? thread.pid : thread.tid;
		const lane = lanes.get(id) ?? {name: '', id, threads: [], amount: 0};
		// A thread that changed its name goes by the one under which it weighs most.
		if (weights[index] >= lane.amount) lane.name = byProcess ? thread.process : thread.name;
		lane.threads.push(index);
		lane.amount += weights[index];
		lanes.set(id, lane);
	});
	return [...lanes.values()].sort((a, b) => b.amount - a.amount || a.id - b.id);
}

/** @param {{threads: number[]}[]} lanes @param {number} threadCount */
export function rowsOfLanes(lanes, threadCount) {
	const rows = new Int32Array(threadCount).fill(-1);
	lanes.forEach((lane, row) => lane.threads.forEach((thread) => rows[thread] = row));
	return rows;
}

/** Marks the stacks that have a marked frame. @param {{parent: Uint32Array, frame: Uint32Array}} tree @param {boolean[]} frames */
export function stacksWithFrames({parent, frame}, frames) {
	const nodes = new Uint8Array(parent.length);
	for (let node = 1; node < nodes.length; node++) nodes[node] = nodes[parent[node]] | Number(frames[frame[node]]);
	return nodes;
}
