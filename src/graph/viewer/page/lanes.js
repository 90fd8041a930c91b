// A lane for each thread or process. Only those in sight are summed and drawn.
import {addButton, addHtml} from '../dom.js';
import {describeWeight} from '../wording.js';
import {LastResult, canvasColors, clearedCanvas} from './canvas.js';
import {TimeAxis} from './time_axis.js';
import {binSamples, groupLanes, highestBin, mergeBins, rowsOfLanes, weightsByThread} from './time_bins.js';
import {listenForDrags, listenForWheel} from './time_input.js';
import {columnSum} from './selection.js';
import {grainOfPixel, snappedSpan, spanLength} from './time_scale.js';

/** @typedef {import('./recording.js').RecordedEvent} RecordedEvent */
/** @typedef {import('./time_bins.js').Lane} Lane */
/** @typedef {import('./time_scale.js').Span} Span */
/** @typedef {Record<'running' | 'waiting' | 'matching', Float64Array | null>} LaneBins */

const LANE_HEIGHT = 18, SUM_HEIGHT = 28, LANES_AT_FIRST = 5, LANES_PER_PASS = 128;
const SCROLLBAR_ROOM = 16, END_REACH = 5;

/**
 * Whatever is not zero is tall enough to see.
 * @param {CanvasRenderingContext2D} context @param {Float64Array} bins @param {number} full @param {number} height @param {string} color
 * @param {boolean} hangs From the top, so that waiting fills what running leaves.
 */
function drawLaneBars(context, bins, full, height, color, hangs) {
	context.fillStyle = color;
	context.beginPath();
	bins.forEach((bin, x) => {
		const bar = Math.max(Math.min(bin / full, 1) * (height - 2), 2);
		if (bin > 0) context.rect(x, hangs ? 2 : height - bar, 1, bar);
	});
	context.fill();
}

export class Lanes {
	/** @param {HTMLElement} parent @param {import('./time_model.js').TimeModel} model */
	constructor(parent, model) {
		this.model = model;
		this.element = addHtml(parent, 'div', 'lanes');
		this.axis = new TimeAxis(this.element, model);
		const sumRow = addHtml(this.element, 'div', 'lane sum');
		this.sumName = addButton(sumRow, '', () => model.app.update({threads: null}), 'lane-name');
		this.sum = addHtml(sumRow, 'canvas');
		this.scroller = addHtml(this.element, 'div', 'lane-scroller');
		this.list = addHtml(this.scroller, 'div');
		const ranges = addHtml(this.element, 'div', 'time-ranges');
		this.range = addHtml(ranges, 'div', 'time-range');
		this.baseline = addHtml(ranges, 'div', 'time-range baseline');
		this.filter = '';
		this.width = 1;
		// The weight in a pixel that fills the height of a lane.
		this.fullRunning = 1;
		/** @type {Lane[]} */
		this.lanes = [];
		/** @type {Map<number, HTMLElement>} */
		this.rows = new Map();
		/** @type {Map<number, LaneBins>} */
		this.passes = new Map();
		/** @type {LastResult<Map<RecordedEvent, Float64Array>>} */
		this.lastThreadBins = new LastResult();
		this.lastLanes = new LastResult();
		this.lastSum = new LastResult();
		this.lastAxis = new LastResult();
		this.listen();
	}

	listen() {
		const {model} = this;
		/** @type {import('./time_input.js').TimeSurface} */
		const surface = {
			timeAt: (event) => this.timeAt(event),
			spanBetween: (one, other) => snappedSpan(one, other, grainOfPixel(spanLength(model.visible) / this.width, model.step), model.whole),
			spanOfClick: () => null,
			oppositeEnd: (event) => {
				const {time} = model.app.state, reach = END_REACH * spanLength(model.visible) / this.width;
				const end = time?.findIndex((each) => Math.abs(each - this.timeAt(event)) < reach) ?? -1;
				return end < 0 ? undefined : time?.[1 - end];
			},
		};
		listenForDrags(this.element, model, surface);
		listenForWheel(this.element, model, surface);
		this.scroller.addEventListener('scroll', () => this.drawRows());
	}

	/** @param {MouseEvent} event */
	timeAt(event) {
		const {visible} = this.model, share = (event.clientX - this.axis.canvas.getBoundingClientRect().left) / this.width;
		return visible[0] + Math.min(Math.max(share, 0), 1) * spanLength(visible);
	}

	/** For few threads, one pass over the samples serves the sum, the lanes and their order. Null for many. @param {RecordedEvent} event */
	binsByThread(event) {
		const {model, width} = this, {threads, visible} = model;
		if (threads.length > LANES_PER_PASS) return null;
		const known = this.lastThreadBins.get([width, visible], () => new Map());
		const bins = known.get(event) ?? binSamples(model.series(event), visible, width, Int32Array.from(threads.keys()), threads.length);
		known.set(event, bins);
		return bins;
	}

	/** @param {RecordedEvent} event */
	weightsOfThreads(event) {
		const {model, width} = this, bins = this.binsByThread(event);
		if (!bins) return weightsByThread(model.series(event), model.visible, model.threads.length);
		return Float64Array.from(model.threads.keys(), (thread) => Math.round(columnSum(bins.subarray(thread * width, (thread + 1) * width))));
	}

	/** @param {Int32Array} rows By thread. @param {number} rowCount @returns {LaneBins} */
	binsOf(rows, rowCount) {
		const {model} = this, {running, waiting} = model.laneEvents, stacks = model.matchedStacks();
		/** @param {typeof running} event @param {Uint8Array | null} [nodes] */
		const bin = (event, nodes) => {
			if (!event) return null;
			const byThread = !nodes && this.binsByThread(event);
			if (byThread) return mergeBins(byThread, this.width, rows, rowCount);
			return binSamples(model.series(event), model.visible, this.width, rows, rowCount, nodes);
		};
		return {running: bin(running), waiting: bin(waiting), matching: stacks && bin(model.event, stacks)};
	}

	/** @param {number} pass */
	binsOfPass(pass) {
		const lanes = this.lanes.slice(pass * LANES_PER_PASS, (pass + 1) * LANES_PER_PASS);
		const bins = this.passes.get(pass) ?? this.binsOf(rowsOfLanes(lanes, this.model.threads.length), lanes.length);
		this.passes.set(pass, bins);
		return bins;
	}

	/** @param {HTMLCanvasElement} canvas @param {number} height @param {LaneBins} bins @param {number} row @param {number} fullRunning @param {number} threadCount */
	drawLane(canvas, height, bins, row, fullRunning, threadCount) {
		const {model, width} = this, context = clearedCanvas(canvas, width, height), colors = canvasColors(this.element);
		const {running, waiting} = model.laneEvents;
		const fullWaiting = waiting ? threadCount * spanLength(model.visible) / width / waiting.quantity.unit : 0;
		const fulls = {waiting: fullWaiting, running: fullRunning, matching: model.event === running ? fullRunning : fullWaiting};
		for (const layer of /** @type {const} */ (['waiting', 'running', 'matching'])) {
			const part = bins[layer]?.subarray(row * width, (row + 1) * width);
			const color = layer === 'running' && bins.matching ? colors.unmatched : colors[layer];
			if (part) drawLaneBars(context, part, fulls[layer], height, color, layer === 'waiting');
		}
	}

	/** @param {Lane} lane */
	tidsOf(lane) {
		return lane.threads.map((thread) => this.model.threads[thread].tid);
	}

	/** @param {Lane} lane */
	toggle(lane) {
		const picked = new Set(this.model.app.state.threads), tids = this.tidsOf(lane), wasPicked = tids.every((tid) => picked.has(tid));
		for (const tid of tids) picked[wasPicked ? 'delete' : 'add'](tid);
		this.model.app.update({threads: picked.size ? [...picked].sort((a, b) => a - b) : null});
	}

	pickListed() {
		const tids = new Set(this.lanes.flatMap((lane) => this.tidsOf(lane)));
		if (tids.size) this.model.app.update({threads: this.filter ? [...tids].sort((a, b) => a - b) : null});
	}

	/** @param {number} index */
	addRow(index) {
		const lane = this.lanes[index], row = addHtml(this.list, 'div', 'lane'), event = this.model.laneEvents.running ?? this.model.event;
		const name = addButton(row, '', () => this.toggle(lane), 'lane-name'), amount = describeWeight(event.quantity, lane.amount);
		addHtml(name, 'span', 'thread', lane.name);
		addHtml(name, 'span', 'id', String(lane.id));
		addHtml(name, 'span', 'amount', lane.amount ? amount : '');
		name.title = `${lane.name} ${lane.id}: ${amount} of ${event.name} in the time shown. Click to pick it or drop it.`;
		row.style.top = `${index * LANE_HEIGHT}px`;
		// Tab follows the document's order.
		this.list.insertBefore(row, this.rows.get(index + 1) ?? null);
		this.drawLane(addHtml(row, 'canvas'), LANE_HEIGHT, this.binsOfPass(Math.floor(index / LANES_PER_PASS)), index % LANES_PER_PASS,
			this.fullRunning, new Set(this.tidsOf(lane)).size);
		this.rows.set(index, row);
	}

	drawRows() {
		const {scrollTop, clientHeight} = this.scroller, {threads} = this.model.app.state;
		const first = Math.max(Math.floor(scrollTop / LANE_HEIGHT) - 2, 0);
		const end = Math.min(Math.ceil((scrollTop + clientHeight) / LANE_HEIGHT) + 2, this.lanes.length);
		for (const [index, row] of this.rows) {
			if (index >= first && index < end) continue;
			row.remove();
			this.rows.delete(index);
		}
		for (let index = end - 1; index >= first; index--) if (!this.rows.has(index)) this.addRow(index);
		const picked = new Set(threads);
		for (const [index, row] of this.rows) {
			const isPicked = this.tidsOf(this.lanes[index]).some((tid) => picked.has(tid));
			row.firstElementChild?.setAttribute('aria-pressed', String(isPicked));
			row.classList.toggle('left-out', threads !== null && !isPicked);
		}
	}

	listLanes() {
		const {model} = this, {threads} = model, filter = this.filter.toLowerCase();
		const weights = this.weightsOfThreads(model.laneEvents.running ?? model.event);
		this.lanes = groupLanes(threads, weights, model.app.state.timeView === 'processes')
			.filter(({name, id}) => `${name} ${id}`.toLowerCase().includes(filter));
		this.passes.clear();
		this.rows.clear();
		this.list.replaceChildren();
		this.list.style.height = `${this.lanes.length * LANE_HEIGHT}px`;
		this.scroller.style.height ||= `${Math.min(this.lanes.length, LANES_AT_FIRST + 0.5) * LANE_HEIGHT}px`;
		if (this.lanes.length) this.fullRunning = highestBin(this.binsOfPass(0).running ?? new Float64Array());
	}

	drawSum() {
		const {model} = this, rows = model.pickedRows(), bins = this.binsOf(rows, 1);
		const all = new Set(model.threads.map(({tid}) => tid)).size, count = model.app.state.threads?.length ?? all;
		const sumLabel = all === 1 ? model.threads[0].name : `${all} threads`;
		this.sumName.textContent = model.app.state.threads ? `${count} of ${all} threads ✕` : sumLabel;
		this.sumName.title = model.app.state.threads ? 'Take all threads again' : 'The sum of all threads';
		this.drawLane(this.sum, SUM_HEIGHT, bins, 0, highestBin(bins.running ?? new Float64Array()), count);
	}

	/** @param {HTMLElement} element @param {Span | 'rest' | null} span */
	placeRange(element, span) {
		const {visible} = this.model;
		element.hidden = !Array.isArray(span) || span[1] <= visible[0] || span[0] >= visible[1];
		if (!Array.isArray(span)) return;
		const [left, right] = span.map((time) => Math.min(Math.max((time - visible[0]) / spanLength(visible), 0), 1) * this.width);
		element.style.marginLeft = `${left}px`;
		element.style.width = `${right - left}px`;
	}

	draw() {
		const {model} = this, {state} = model.app;
		this.scroller.hidden = state.timeView === 'sum' || model.threads.length === 1;
		this.width = Math.max(this.element.clientWidth - this.sumName.offsetWidth - SCROLLBAR_ROOM, 20);
		const picture = [this.width, model.visible, state.event, state.search, canvasColors(this.element).paper];
		this.lastSum.get([picture, state.threads], () => this.drawSum());
		this.lastAxis.get(picture, () => this.axis.draw(model.visible, this.width));
		if (!this.scroller.hidden) {
			this.lastLanes.get([picture, state.timeView, this.filter], () => this.listLanes());
			this.drawRows();
		}
		this.placeRange(this.range, state.time);
		this.placeRange(this.baseline, state.compare);
	}
}
