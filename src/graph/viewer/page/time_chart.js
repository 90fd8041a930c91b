// The selection in the order of time, thread below thread, in the place of the graph.
import {addButton, addHtml, cssColor} from '../dom.js';
import {fitName} from '../names.js';
import {reshapingOf, Shape} from '../shape.js';
import {LastResult, canvasColors, clearedCanvas, redrawer} from './canvas.js';
import {drawTimeAxis} from './time_axis.js';
import {groupLanes, rowsOfLanes, weightsByThread} from './time_bins.js';
import {listenForTimeKeys} from './time_input.js';
import {boxesOfPixels, samplesByRow, stacksByPixel, walkRanks} from './time_order.js';
import {grainOfPixel, lengthLabel, secondsLabel, snappedSpan, spanLength} from './time_scale.js';

/** @typedef {import('./time_model.js').TimeModel} TimeModel */
/** @typedef {import('./time_order.js').TimeBox & {frame: import('../profile.js').Frame}} FramedBox */
/** A thread's heading, or the boxes of one depth. @typedef {{heading?: string, boxes: FramedBox[], isMerged?: boolean}} TimeRow */

const MOST_CHART_THREADS = 12;

/** The event's samples in the tree that the viewer shows. Those that a focus drops are the root's. @param {TimeModel} model */
function reshapedSamples(model) {
	const {frames, parent, frame, nodeOf} = new Shape(model.app.profile, model.app.state), series = model.series(model.event);
	const node = nodeOf ? new Uint32Array(series.node).map((recorded) => Math.max(nodeOf[recorded], 0)) : series.node;
	return {frames, parent, frame, ranks: walkRanks(parent), series: {...series, node}};
}

class TimeChart {
	/** @param {HTMLElement} parent @param {TimeModel} model */
	constructor(parent, model) {
		this.model = model;
		this.element = addHtml(parent, 'div', 'time-chart');
		this.axis = addHtml(this.element, 'canvas');
		this.scroller = addHtml(this.element, 'div', 'time-chart-scroller');
		this.sheet = addHtml(this.scroller, 'div');
		this.canvas = addHtml(this.sheet, 'canvas');
		this.width = 1;
		/** @type {TimeRow[]} */
		this.rows = [];
		this.lastRows = new LastResult();
		/** @type {LastResult<ReturnType<typeof reshapedSamples>>} */
		this.lastSamples = new LastResult();
		this.redraw = redrawer(this.scroller, () => this.draw());
		this.scroller.tabIndex = 0;
		this.scroller.setAttribute('aria-label', 'Chart in time order');
		this.scroller.addEventListener('scroll', this.redraw);
		this.canvas.addEventListener('pointermove', (event) => this.canvas.title = this.describe(event));
		this.canvas.addEventListener('click', (event) => this.select(event));
		this.canvas.addEventListener('dblclick', (event) => this.narrow(event));
		listenForTimeKeys(this.scroller, model);
	}

	get span() {
		return this.model.app.state.time ?? this.model.visible;
	}

	/** @param {MouseEvent} event */
	boxAt({offsetX, offsetY}) {
		const row = this.rows[Math.floor((offsetY + this.scroller.scrollTop) / this.model.app.facts.rowHeight)];
		const box = row?.boxes.find(({left, right}) => offsetX >= left && offsetX < right);
		if (!box) return null;
		const [from, to] = [box.left, box.right].map((x) => this.span[0] + x / this.width * spanLength(this.span));
		return {frame: box.frame, from, to, isMerged: row.isMerged};
	}

	/** @param {MouseEvent} event */
	describe(event) {
		const box = this.boxAt(event), pixel = spanLength(this.span) / this.width;
		if (!box) return '';
		const when = box.isMerged ? '' : `About ${lengthLabel(box.to - box.from)} from ${secondsLabel(box.from, pixel)}. `;
		return `${box.frame.name}\n${when}Click to select the function, twice to zoom in.`;
	}

	/** @param {MouseEvent} event */
	select(event) {
		const frame = this.boxAt(event)?.frame;
		this.model.app.update({selected: frame?.isCode ? [frame.name, frame.module] : []});
	}

	/** @param {MouseEvent} event */
	narrow(event) {
		const {model} = this, box = this.boxAt(event), grain = grainOfPixel(spanLength(this.span) / this.width, model.step);
		if (box) model.pick(snappedSpan(box.from, box.to, grain, model.whole), false);
	}

	layOut() {
		const {model, span} = this, {threads, app: {state}} = model, picked = model.pickedRows();
		const {frames, parent, frame, ranks, series} = this.lastSamples.get([state.event, reshapingOf(state)], () => reshapedSamples(model));
		const weights = weightsByThread(series, span, threads.length).map((weight, thread) => picked[thread] < 0 ? 0 : weight);
		const active = groupLanes(threads, weights, false).filter((lane) => lane.amount), lanes = active.slice(0, MOST_CHART_THREADS);
		this.rows = samplesByRow(series, span, rowsOfLanes(lanes, threads.length), lanes.length).flatMap((samples, i) => {
			const {stacks, sliceLength} = stacksByPixel(series, samples, span, this.width, ranks);
			const merging = sliceLength ? ` · stacks are merged within each ${lengthLabel(sliceLength)}` : '';
			const rows = boxesOfPixels(stacks, {parent, frame}, state.bottomUp)
				.map((boxes) => boxes.map(({node, left, right}) => ({node, left, right, frame: frames[frame[node]]})));
			// The heading stands for the frame of the thread.
			if (rows.length > 1 && rows[0].every((box) => box.frame.kind === 'group')) rows.shift();
			if (state.growsUp) rows.reverse();
			return [{heading: `${lanes[i].name} ${lanes[i].id}${merging}`, boxes: []}, ...rows.map((boxes) => ({boxes, isMerged: sliceLength > 0}))];
		});
		if (active.length > lanes.length) this.rows.push({heading: `${active.length - lanes.length} lighter threads are not drawn. Pick them in the lanes.`, boxes: []});
		if (!active.length) this.rows.push({heading: 'The selection has no samples.', boxes: []});
		this.sheet.style.height = `${this.rows.length * model.app.facts.rowHeight}px`;
	}

	/** @param {CanvasRenderingContext2D} context @param {FramedBox} box @param {number} y @param {ReturnType<canvasColors>} colors */
	drawBox(context, box, y, colors) {
		const {app} = this.model, {rowHeight, fontSize} = app.facts, {frame} = box, width = box.right - box.left;
		const isMatch = app.state.search !== '' && app.matches(frame), room = Math.floor((width - 6) / (0.602 * fontSize));
		context.fillStyle = isMatch ? '#7b2fd0' : cssColor(frame.color);
		context.fillRect(box.left, y, width > 3 ? width - 0.6 : width, rowHeight - 1);
		if (frame.name === app.state.selected[0]) {
			context.strokeStyle = colors.ink;
			context.strokeRect(box.left + 0.5, y + 0.5, width - 1, rowHeight - 2);
		}
		context.fillStyle = isMatch ? '#fff' : '#111';
		if (room >= 3) context.fillText(fitName(frame.name, room), box.left + 3, y + rowHeight / 2);
	}

	draw() {
		const {model, scroller} = this, {state, facts: {rowHeight, fontSize}} = model.app, colors = canvasColors(this.element);
		if (this.element.hidden) return;
		this.width = Math.max(scroller.clientWidth, 20);
		this.lastRows.get([this.width, this.span, state.event, state.threads, state.bottomUp, state.growsUp, reshapingOf(state)], () => this.layOut());
		drawTimeAxis(this.axis, this.span, this.width, model.recording.wallClock);
		const height = Math.min(scroller.clientHeight, this.rows.length * rowHeight), context = clearedCanvas(this.canvas, this.width, height);
		const first = Math.floor(scroller.scrollTop / rowHeight);
		this.rows.slice(first, first + Math.ceil(height / rowHeight) + 1).forEach(({heading, boxes}, i) => {
			const y = (first + i) * rowHeight - scroller.scrollTop;
			context.font = heading ? 'bold 12px system-ui, sans-serif' : `${fontSize}px monospace`;
			context.fillStyle = colors.ink;
			if (heading) context.fillText(heading, 0, y + rowHeight / 2);
			for (const box of boxes) this.drawBox(context, box, y, colors);
		});
	}
}

/** @param {TimeModel} model */
export function mountTimeChart(model) {
	const {app} = model, chart = new TimeChart(app.slots.above, model);
	app.slots.above.after(chart.element);
	const button = addButton(app.slots.toolbar, 'Time order', () => app.update(chart.element.hidden ? {chart: true, compare: null} : {chart: false}));
	button.title = 'Draw the selected samples in the order in which they were taken';
	let timer = 0;
	app.onChange((state) => {
		const isShown = state.chart && !state.compare;
		button.setAttribute('aria-pressed', String(isShown));
		chart.element.hidden = !isShown;
		// Boxes are coloured by their kind, in wall time too.
		const {legend} = model.event.isWall ? model.laneEvents.running?.facts ?? {legend: []} : app.facts;
		if (isShown) app.facts = {...app.facts, legend, howToRead: 'Width is time, which runs from left to right.'};
		// Laying it out takes several passes over the samples, which can wait for a pause in a drag.
		clearTimeout(timer);
		if (app.isInGesture) timer = setTimeout(chart.redraw, 150);
		else chart.redraw();
	});
}
