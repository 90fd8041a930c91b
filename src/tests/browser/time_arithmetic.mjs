// The arithmetic behind the page's lanes, heat map and chart in time order. Prints TAP.
import assert from 'node:assert/strict';
import {amountsOf} from '../../graph/viewer/page/selection.js';
import {binSamples, groupLanes, seriesOf, stacksWithFrames, weightsByThread} from '../../graph/viewer/page/time_bins.js';
import {boxesOfPixels, samplesByRow, stacksByPixel, walkRanks} from '../../graph/viewer/page/time_order.js';
import {clockLabel, grainOfPixel, heatGrid, lengthLabel, secondsLabel, snappedSpan, timeTicks, zoomedSpan} from '../../graph/viewer/page/time_scale.js';

const TIME = {unit: 1, noun: null}, COUNT = {unit: 1, noun: 'samples'}, HOUR = 3600e9;
// Node 1 calls 2 and 4. Node 3 stands alone, and has the function of 2.
const PARENT = Uint32Array.of(0, 0, 1, 0, 1), TREE = {parent: PARENT, frame: Uint32Array.of(0, 0, 1, 1, 2)};

// Each row is a time, a node, a thread and a weight.
function series(rows, quantity = TIME, step = 1) {
	const [time, node, thread, weight] = [0, 1, 2, 3].map((column) => rows.map((row) => row[column]));
	return seriesOf({time, node, thread, weight}, quantity, step);
}

const rounded = (bins) => [...bins].map((bin) => Number(bin.toFixed(6)));
const pixelsOf = (samples, span, width) => stacksByPixel(samples, samplesByRow(samples, span, Int32Array.of(0), 1)[0], span, width, walkRanks(PARENT));

const tests = {
	'a range that moves has the sums of its own samples'() {
		const time = Float64Array.from({length: 40}, (_, i) => i), thread = time.map((i) => i % 2);
		const timed = {time, thread, node: Uint32Array.from(time, (i) => i % 5), weight: time.map((i) => 2 ** i), count: time.map(() => 1)};
		const recording = {parent: PARENT, threads: [{}, {}], events: [{timed}]};
		for (const [from, to, threads = null] of [[5, 20], [5, 25], [3, 22], [6, 21], [8, 24], [8, 25, [1]], [8, 26], [30, 40], [0, 40]]) {
			const expected = new Float64Array(PARENT.length);
			for (let i = from; i < to; i++) if (!threads || i % 2) expected[i % 5] += 2 ** i;
			assert.deepEqual(amountsOf(recording, {event: null, from, to, threads}, 'node').weight, expected);
		}
	},
	'ticks are round, and their labels differ'() {
		assert.deepEqual(timeTicks([1.25e9, 2e9], 4).times, [1.4e9, 1.6e9, 1.8e9, 2e9]);
		assert.equal(timeTicks([0, HOUR], 5).interval, 900e9);
		assert.deepEqual([secondsLabel(1.4e9, 2e8), secondsLabel(900e9, 900e9), secondsLabel(5e3, 5e3)], ['1.4 s', '900 s', '0.000005 s']);
		assert.deepEqual([1e9, 5e7].map((interval) => clockLabel(Date.UTC(2020, 0, 1, 23, 59, 59), 1.25e9, interval)), ['00:00:00', '00:00:00.25']);
		assert.deepEqual([4e8, 90e9, HOUR, 0].map(lengthLabel), ['400 ms', '90 s', '60 min', '0 ns']);
	},
	'zooming keeps its anchor, and stays within the recording'() {
		assert.deepEqual(zoomedSpan([100, 200], 0.5, 180, [0, 1000], 10), [140, 190]);
		assert.deepEqual(zoomedSpan([900, 1000], 2, 950, [0, 1000], 10), [800, 1000]);
		assert.deepEqual(zoomedSpan([100, 200], 50, 150, [0, 1000], 10), [0, 1000]);
		assert.deepEqual(zoomedSpan([100, 110], 0.5, 100, [0, 1000], 10), [100, 110]);
	},
	'a range is in whole steps and never empty'() {
		assert.deepEqual(snappedSpan(77, 22, 10, [0, 95]), [20, 80]);
		assert.deepEqual(snappedSpan(95, 95, 10, [0, 95]), [90, 95]);
		assert.deepEqual(snappedSpan(3, 3, 10, [0, 95]), [0, 10]);
		assert.deepEqual([grainOfPixel(3400, 1), grainOfPixel(3400, 300), grainOfPixel(0.5, 20)], [1000, 1200, 20]);
	},
	'a heat map covers its span with cells no shorter than a step'() {
		assert.deepEqual(heatGrid([0, HOUR], 200, 1e6, 0), {from: 0, cell: 1.5e9, rows: 20, columns: 120});
		assert.deepEqual(heatGrid([25e6, 45e6], 200, 1e6, 0), {from: 20e6, cell: 1e6, rows: 20, columns: 2});
		assert.equal(heatGrid([0, 1e9], 200, 1e3, 4e6).cell, 5e6);
	},
	'a wait is spread over its time, even if it began out of sight'() {
		const waits = series([[0, 1, 0, 125], [135, 1, 1, 2], [138, 1, 0, 100]]);
		assert.deepEqual(rounded(binSamples(waits, [100, 150], 5, Int32Array.of(0, 1), 2)), [10, 10, 5, 2, 10, 0, 0, 0, 2, 0]);
		assert.deepEqual(rounded(weightsByThread(waits, [100, 150], 2)), [37, 2]);
	},
	'rounding leaves nothing after a wait'() {
		const bins = binSamples(series([[0, 1, 0, 33], [1, 1, 0, 47], [2, 1, 0, 29]]), [0, 100], 97, Int32Array.of(0), 1);
		assert.ok(bins.subarray(48).every((bin) => bin === 0));
	},
	'a search counts the stacks below its frames'() {
		const nodes = stacksWithFrames(TREE, [true, false, false]);
		const samples = series([[0, 2, 0, 7], [10, 3, 0, 5], [20, 4, 0, 3], [20, 4, 1, 9]], COUNT);
		assert.deepEqual(rounded(binSamples(samples, [0, 30], 3, Int32Array.of(0, -1), 1, nodes)), [7, 0, 3]);
	},
	'lanes join the names of a thread, or the threads of a process'() {
		const threads = [[1, 1, 'sh'], [1, 1, 'db'], [2, 1, 'io'], [3, 3, 'web']].map(([tid, pid, name]) => ({tid, pid, name, process: `p${pid}`}));
		const lanes = (byProcess) => groupLanes(threads, Float64Array.of(1, 2, 4, 5), byProcess).map(({name, amount}) => `${name} ${amount}`);
		assert.deepEqual([lanes(false), lanes(true)], [['web 5', 'io 4', 'db 3'], ['p1 7', 'p3 5']]);
	},
	'few samples keep their order and their pauses'() {
		const {stacks, sliceLength} = pixelsOf(series([[0, 2, 0, 10], [12, 4, 0, 10], [60, 2, 0, 10]]), [0, 100], 100);
		assert.equal(sliceLength, 0);
		assert.deepEqual(boxesOfPixels(stacks, TREE, false).map((row) => row.map(Object.values)),
			[[[1, 0, 22], [1, 60, 70]], [[2, 0, 12], [4, 12, 22], [2, 60, 70]]]);
	},
	'from the leaves, neighbours with one leaf are one box'() {
		assert.deepEqual(boxesOfPixels(Int32Array.of(3, 2, 4), TREE, true).map((row) => row.map(Object.values)),
			[[[3, 0, 2], [4, 2, 3]], [[1, 1, 2], [1, 2, 3]]]);
	},
	'many samples are merged within slices, by their weight'() {
		const rows = Array.from({length: 6000}, (_, i) => [i, i < 3000 ? [2, 3, 4][i % 3] : 3, 0, 1]);
		const {stacks, sliceLength} = pixelsOf(series(rows), [0, 6000], 180);
		assert.equal(sliceLength, 3000);
		assert.deepEqual(boxesOfPixels(stacks, TREE, false).map((row) => row.map(Object.values)), [[[1, 0, 60], [3, 60, 180]], [[2, 0, 30], [4, 30, 60]]]);
	},
	'a long wait goes on through the slices'() {
		const rows = [[0, 3, 0, 3000], ...Array.from({length: 2000}, (_, i) => [3000 + i, 2 + 2 * (i % 2), 0, 1])];
		assert.deepEqual(boxesOfPixels(pixelsOf(series(rows), [1000, 5000], 360).stacks, TREE, false)[0].map(Object.values), [[3, 0, 180], [1, 180, 360]]);
	},
};

console.log(`1..${Object.keys(tests).length}`);
for (const [number, [name, test]] of Object.entries(tests).entries()) {
	try {
		test();
		console.log(`ok ${number + 1} ${name}`);
	} catch (error) {
		console.log(`not ok ${number + 1} ${name}\n${error.stack.replace(/^/gm, '# ')}`);
	}
}
