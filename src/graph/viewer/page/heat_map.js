// The picked threads as a heat map, in which a short event shows in a long recording.
import {addHtml} from '../dom.js';
import {describeWeight} from '../wording.js';
import {LastResult, canvasColors, clearedCanvas} from './canvas.js';
import {TimeAxis} from './time_axis.js';
import {binSamples, highestBin} from './time_bins.js';
import {listenForDrags, listenForWheel} from './time_input.js';
import {heatGrid, lengthLabel, secondsLabel, snappedSpan} from './time_scale.js';

/** @typedef {import('./time_scale.js').Span} Span */

const HEAT_CELL_HEIGHT = 7, HEAT_COLUMN_WIDTH = 5, HEAT_MARGIN = 16;

export class HeatMap {
	/** @param {HTMLElement} parent @param {import('./time_model.js').TimeModel} model */
	constructor(parent, model) {
		this.model = model;
		this.element = addHtml(parent, 'div', 'heat-map');
		this.axis = new TimeAxis(this.element, model);
		const row = addHtml(this.element, 'div', 'cells');
		this.key = addHtml(row, 'span', 'lane-name');
		this.cells = addHtml(row, 'canvas');
		this.tints = addHtml(row, 'canvas', 'tints');
		this.width = 1;
		this.bounds = new DOMRect();
		this.grid = heatGrid(model.whole, 1, model.step, 0);
		this.bins = new Float64Array();
		this.lastCells = new LastResult();
		/** @type {import('./time_input.js').TimeSurface} */
		const surface = {
			timeAt: (event) => this.grid.from + this.cellAt(event) * this.grid.cell,
			spanBetween: (one, other) => this.spanOfCells(one, other),
			spanOfClick: (time) => this.spanOfCells(time, time),
		};
		listenForDrags(this.element, model, surface);
		listenForWheel(this.element, model, surface);
		this.cells.addEventListener('pointermove', (event) => {
			const cell = this.cellAt(event), {from, cell: length} = this.grid;
			this.cells.title = `${secondsLabel(from + cell * length, length / 10)}: ${describeWeight(model.event.quantity, this.bins[cell])}`;
		});
	}

	/** @param {number} one @param {number} other The starts of cells. @returns {Span} */
	spanOfCells(one, other) {
		const {whole, step} = this.model;
		return snappedSpan(Math.min(one, other), Math.max(one, other) + this.grid.cell, step, whole);
	}

	/** @param {MouseEvent} event */
	cellAt(event) {
		// A selection can change the header's height, which must not move the end of a drag.
		if (!this.model.app.isInGesture) this.bounds = this.cells.getBoundingClientRect();
		const {left, bottom} = this.bounds, {rows, columns} = this.grid;
		const column = Math.min(Math.max(Math.floor((event.clientX - left) / this.width * columns), 0), columns - 1);
		return column * rows + Math.min(Math.max(Math.floor((bottom - event.clientY) / HEAT_CELL_HEIGHT), 0), rows - 1);
	}

	/** From the cell `first` up to `end`, within one column. @param {number} first @param {number} end @returns {[number, number, number, number]} */
	rectangleOf(first, end) {
		const {rows, columns} = this.grid, column = Math.floor(first / rows), left = Math.round(column * this.width / columns);
		return [left, ((column + 1) * rows - end) * HEAT_CELL_HEIGHT, Math.round((column + 1) * this.width / columns) - left, (end - first) * HEAT_CELL_HEIGHT];
	}

	drawCells() {
		const {model, width} = this, colors = canvasColors(this.element), series = model.series(model.event), stacks = model.matchedStacks();
		// Cells that are shorter than a sample would show only the timer's jitter.
		const sampleLength = model.event.hasWaits ? 0 : series.longest;
		const {from, cell, rows, columns} = this.grid = heatGrid(model.visible, width / HEAT_COLUMN_WIDTH, model.step, sampleLength);
		/** @type {Span} */
		const span = [from, from + cell * rows * columns];
		this.bins = binSamples(series, span, rows * columns, model.pickedRows(), 1);
		const matches = stacks && binSamples(series, span, rows * columns, model.pickedRows(), 1, stacks);
		const context = clearedCanvas(this.cells, width, rows * HEAT_CELL_HEIGHT), highest = highestBin(this.bins);
		const highestMatch = matches ? highestBin(matches) : 0;
		const plainColor = matches ? colors.unmatched : colors.running;
		this.bins.forEach((bin, i) => {
			if (!bin) return;
			const [x, y, cellWidth, cellHeight] = this.rectangleOf(i, i + 1), match = matches?.[i];
			context.fillStyle = match ? colors.matching : plainColor;
			context.globalAlpha = match ? 0.25 + 0.75 * match / highestMatch : 0.08 + 0.92 * bin / highest;
			context.fillRect(x, y, cellWidth - 1, cellHeight - 1);
		});
		this.key.textContent = `Time runs up each column of ${lengthLabel(cell * rows)}. ` +
			`The strongest cell of ${lengthLabel(cell)} has ${describeWeight(model.event.quantity, highest)}.`;
		this.axis.draw(span, width);
	}

	/** Takes the veil off its cells. @param {CanvasRenderingContext2D} context @param {Span} span @param {string} color */
	tintSpan(context, span, color) {
		const {from, cell, rows, columns} = this.grid, end = Math.min(Math.ceil((span[1] - from) / cell), rows * columns);
		context.fillStyle = color;
		for (let first = Math.max(Math.floor((span[0] - from) / cell), 0); first < end;) {
			const next = Math.min((Math.floor(first / rows) + 1) * rows, end);
			context.clearRect(...this.rectangleOf(first, next));
			context.fillRect(...this.rectangleOf(first, next));
			first = next;
		}
	}

	draw() {
		const {model} = this, {state} = model.app, colors = canvasColors(this.element);
		this.width = Math.max(this.element.clientWidth - this.key.offsetWidth - HEAT_MARGIN, 20);
		this.lastCells.get([this.width, model.visible, state.event, state.search, state.threads, colors.paper], () => this.drawCells());
		const context = clearedCanvas(this.tints, this.width, this.grid.rows * HEAT_CELL_HEIGHT);
		if (!state.time) return;
		context.globalAlpha = 0.6;
		context.fillStyle = colors.paper;
		context.fillRect(0, 0, this.width, this.grid.rows * HEAT_CELL_HEIGHT);
		context.globalAlpha = 0.15;
		if (Array.isArray(state.compare)) this.tintSpan(context, state.compare, colors.faint);
		this.tintSpan(context, state.time, colors.accent);
	}
}
