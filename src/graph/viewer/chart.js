// Lays boxes out, and draws those in sight.
import {colorOfBox, THIN_COLOR} from './colors.js';
import {addHtml, addSvg, cssColor} from './dom.js';
import {Draft} from './draft.js';
import {fitName, ownNameOf} from './names.js';
import {BEFORE, WEIGHT} from './profile.js';
import {changeLabel, describeBox} from './wording.js';

/** @typedef {import('./box.js').Box} Box */
/**
 * What fills the width: a box, or else a run of its children.
 * @typedef {{box: Box, run?: [number, number]}} Zoom
 */
/**
 * A box, or a run of children that are too thin to draw one by one.
 * @typedef {Zoom & {x: number, width: number, row: number}} Place
 */

const CHARACTER_WIDTH = 0.602, LABEL_PADDING = 3, THINNEST = 1.5, ROWS_AHEAD = 12;
// The scroller's padding, of both sides together.
const PADDING_ACROSS = 20, PADDING_DOWN = 12;

/** @param {Zoom} zoom */
export const boxesOf = ({box, run}) => run ? box.children.slice(run[0], run[1] + 1) : [box];

/** @param {Box} box @param {number} room */
function labelOf(box, room) {
	const change = box.graph.isDifferential ? changeLabel(box) : '';
	// The colour and the outline tell of the change too, but nothing else names the frame.
	if (change && room - change.length >= ownNameOf(box.name).length) return fitName(box.name, room - change.length) + change;
	return fitName(box.name, room);
}

export class Chart {
	/**
	 * @param {Element} parent
	 * @param {string} className
	 * @param {import('./profile.js').Facts} facts
	 * @param {{click: (place: Place) => void, hover: (place?: Place) => void}} on
	 */
	constructor(parent, className, facts, on) {
		const scroller = this.scroller = addHtml(parent, 'div', className);
		this.facts = facts;
		this.svg = addSvg(scroller, 'svg', {'font-family': 'monospace', 'font-size': facts.fontSize});
		/** @type {Place[][]} */
		this.rows = [];
		/** @type {Map<Element, Place>} */
		this.drawn = new Map();
		this.drawnRows = [0, 0];
		this.growsUp = false;
		/** @type {Zoom | null} */
		this.zoom = null;
		this.column = WEIGHT;
		/** @type {import('./search.js').Search | null} */
		this.search = null;
		/** Where the keyboard is. @type {Box | null} */
		this.cursor = null;
		this.width = 0;
		/** A draft looks the same, but is only a picture of the rows in sight. */
		this.isDraft = false;
		/** @type {Draft | null} */
		this.draft = null;

		this.svg.addEventListener('click', (event) => {
			const place = this.placeUnder(event);
			if (place) on.click(place);
		});
		this.svg.addEventListener('mousemove', (event) => on.hover(this.placeUnder(event)));
		this.svg.addEventListener('mouseleave', () => on.hover());
		scroller.addEventListener('scroll', () => this.drawIfScrolledAway());
		new ResizeObserver(() => {
			if (this.zoom && this.width !== this.availableWidth) this.show(this.zoom, this.column);
			else this.drawIfScrolledAway();
		}).observe(scroller);
	}

	get availableWidth() {
		return Math.max(this.scroller.clientWidth - PADDING_ACROSS, 20);
	}

	/** @param {Zoom} zoom @param {number} column @param {boolean} [scrollsToZoom] */
	show(zoom, column, scrollsToZoom = false) {
		this.zoom = zoom;
		this.column = column;
		const width = this.width = this.availableWidth;
		const scale = width / (boxesOf(zoom).reduce((sum, box) => sum + box.total(column), 0) || 1);
		this.rows = [];
		for (let box = /** @type {Box | null} */ (zoom.box); box; box = box.parent)
			this.rows[box.depth] = [{box, x: 0, width, row: box.depth}];
		for (let row = zoom.box.depth; this.rows[row]; row++) {
			/** @type {Place[]} */
			const below = [];
			for (const place of this.rows[row])
				if (!place.run) this.placeChildren(place, place.box === zoom.box ? zoom.run : undefined, scale, below);
			if (below.length) this.rows.push(below);
		}
		this.svg.setAttribute('width', String(width));
		this.svg.setAttribute('height', String(this.rows.length * this.facts.rowHeight));
		this.scroller.classList.toggle('upward', this.growsUp);
		if (scrollsToZoom) this.scrollTo(zoom.box.depth);
		this.draw();
	}

	/** @param {Place} parent @param {[number, number] | undefined} run @param {number} scale @param {Place[]} places */
	placeChildren(parent, run, scale, places) {
		const {children} = parent.box, row = parent.row + 1;
		/** @type {Place | null} */
		let thin = null;
		for (let i = run?.[0] ?? 0, last = run?.[1] ?? children.length - 1, x = parent.x; i <= last; i++) {
			const box = children[i], width = box.total(this.column) * scale;
			if (width >= THINNEST) {
				if (box.frame.kind !== 'gap') places.push({box, x, width, row});
				thin = null;
			} else if (thin?.run && thin.width < 16 * THINNEST) {
				// Runs are kept narrow, so that a click on one always goes a long way in.
				thin.run[1] = i;
				thin.width += width;
			} else if (width && box.frame.kind !== 'gap') {
				places.push(thin = {box: parent.box, run: [i, i], x, width, row});
			}
			x += width;
		}
	}

	/** @param {number} row */
	topOf(row) {
		return (this.growsUp ? this.rows.length - 1 - row : row) * this.facts.rowHeight;
	}

	/** The scroll position that puts a row at the lower edge. @param {number} row */
	scrollToEndAt(row) {
		return this.topOf(row) + this.facts.rowHeight + PADDING_DOWN - this.scroller.clientHeight;
	}

	/** Scrolls so that the row is near the root's edge. @param {number} row */
	scrollTo(row) {
		const first = Math.max(row - 3, 0);
		this.scroller.scrollTop = this.growsUp ? this.scrollToEndAt(first) : this.topOf(first);
	}

	/** @param {number} row */
	keepInSight(row) {
		this.scroller.scrollTop = Math.min(this.topOf(row), Math.max(this.scroller.scrollTop, this.scrollToEndAt(row)));
	}

	rowsInSight() {
		const {scrollTop, clientHeight} = this.scroller, {rowHeight} = this.facts;
		const first = Math.floor(scrollTop / rowHeight) - 1, last = Math.ceil((scrollTop + clientHeight) / rowHeight);
		return this.growsUp ? [this.rows.length - 1 - last, this.rows.length - 1 - first] : [first, last];
	}

	drawIfScrolledAway() {
		const [first, last] = this.rowsInSight();
		if (first < this.drawnRows[0] || last > this.drawnRows[1]) this.draw();
	}

	draw() {
		const [first, last] = this.rowsInSight(), ahead = this.isDraft ? 0 : ROWS_AHEAD;
		this.drawnRows = [first - ahead, last + ahead];
		this.drawn.clear();
		const places = this.rows.slice(Math.max(this.drawnRows[0], 0), this.drawnRows[1] + 1).flat()
			.filter((place) => place.width >= 0.25 || this.hasCursor(place));
		if (this.isDraft) {
			this.drawDraft(places);
			return;
		}
		this.draft = null;
		this.svg.replaceChildren();
		for (const place of places) this.drawn.set(this.drawPlace(this.svg, place), place);
	}

	/** @param {Place[]} places In the order of their rows. */
	drawDraft(places) {
		/** @type {Map<string, import('./draft.js').Drawing[]>} */
		const byStyle = new Map();
		for (const place of places) {
			const classes = this.classesOf(place), drawings = byStyle.get(classes) ?? [];
			byStyle.set(classes, drawings);
			drawings.push(this.drawingOf(place));
		}
		const tops = [places[0], places.at(-1)].map((place) => this.topOf(place?.row ?? 0));
		this.draft ??= new Draft(this.svg);
		this.draft.clear(Math.min(...tops), this.width, Math.abs(tops[1] - tops[0]) + this.facts.rowHeight);
		for (const [classes, drawings] of byStyle) this.draft.paint(classes, drawings);
	}

	/** A run has it for whatever is within it. @param {Place} place */
	hasCursor(place) {
		if (!place.run || !this.cursor) return place.box === this.cursor;
		let box = this.cursor;
		while (box.parent && box.depth > place.row) box = box.parent;
		return box.parent === place.box && boxesOf(place).includes(box);
	}

	/** @param {Place} place */
	classesOf(place) {
		const {box, run} = place, {search} = this, {isDifferential} = box.graph, classes = ['box'];
		if (run) classes.push('thin');
		else if (box.frame.inlined) classes.push('inlined');
		if (place.row < (this.zoom?.box.depth ?? 0)) classes.push('caller');
		if (this.hasCursor(place)) classes.push('selected');
		if (!run && isDifferential && place.width > 3 && !(box.total(BEFORE) && box.total(WEIGHT))) classes.push('one-sided');
		if (search && (run ? boxesOf(place).some((child) => search.leadsToMatch(child)) : search.frames[box.frameId])) classes.push('match');
		else if (search && !isDifferential) classes.push('unmatched');
		return classes.join(' ');
	}

	/** @param {Element} parent @param {Place} place */
	drawPlace(parent, place) {
		const {box, run} = place, group = addSvg(parent, 'g', {class: this.classesOf(place)});
		addSvg(group, 'title').textContent = run ? 'frames too thin to draw' : `${box.name} (${describeBox(box, this.facts.fewSamples)})`;
		const {outline, fill, label} = this.drawingOf(place);
		addSvg(group, 'rect', {...outline, fill});
		if (label) addSvg(group, 'text', {x: label.x, y: label.y}).textContent = label.text;
		return group;
	}

	/** @param {Place} place @returns {import('./draft.js').Drawing} */
	drawingOf({box, run, x, width, row}) {
		const {rowHeight, fontSize} = this.facts, y = this.topOf(row);
		// A gap tells neighbours apart, where there is room for one.
		const outline = {x, y, width: width > 3 ? width - 0.6 : width, height: rowHeight - 1};
		const fill = cssColor(run ? THIN_COLOR : colorOfBox(box));
		const room = Math.floor((width - 2 * LABEL_PADDING) / (CHARACTER_WIDTH * fontSize));
		if (run || room < 3) return {outline, fill};
		return {outline, fill, label: {x: x + LABEL_PADDING, y: y + (rowHeight - 1) / 2 + 0.35 * fontSize, text: labelOf(box, room)}};
	}

	/** @param {Event} event */
	placeUnder({target}) {
		const group = target instanceof Element ? target.closest('.box') : null;
		return group ? this.drawn.get(group) : undefined;
	}
}
