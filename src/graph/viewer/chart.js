// Lays boxes out, draws those in sight, and puts their figures into words.

const SVG_NAMESPACE = 'http://www.w3.org/2000/svg';
const CHARACTER_WIDTH = 0.602, LABEL_PADDING = 3, THINNEST = 1.5, ROWS_AHEAD = 12;
const NOISE = 0, CHANGED = 2;
// toLocaleString() would make a formatter for each box.
const WHOLE = new Intl.NumberFormat('en', {maximumFractionDigits: 0});
const FRACTIONAL = new Intl.NumberFormat('en', {maximumFractionDigits: 6});

/**
 * What fills the width: a box, or else a run of its children.
 * @typedef {{box: Box, run?: [number, number]}} Zoom
 */
/**
 * A box, or a run of children that are too thin to draw one by one.
 * @typedef {Zoom & {x: number, width: number, row: number}} Place
 */

/** @param {number} color */
const cssColor = (color) => '#' + color.toString(16).padStart(6, '0');
/** @param {number} share */
const percent = (share) => (100 * share).toFixed(2) + '%';
/** @param {Zoom} zoom */
const boxesOf = ({box, run}) => run ? box.children.slice(run[0], run[1] + 1) : [box];

/** @param {number} before @param {number} after */
function describeChange(before, after) {
	if (!before || !after) return after ? 'new' : before ? 'gone' : '+0.0%';
	const change = 100 * (after / before - 1);
	return (change < 0 ? '' : '+') + change.toFixed(Math.abs(change) < 9.95 ? 1 : 0) + '%';
}

/** @param {Facts} facts @param {number} weight */
function describeWeight(facts, weight) {
	let value = weight * facts.unit, unit = 0;
	if (facts.noun !== null) return `${(facts.unit < 1 ? FRACTIONAL : WHOLE).format(value)} ${facts.noun}`;
	for (; unit < 3 && value >= 999.5; unit++) value /= 1000;
	return `${value.toFixed(!unit || value >= 99.95 ? 0 : value >= 9.995 ? 1 : 2)} ${['ns', 'µs', 'ms', 's'][unit]}`;
}

/**
 * The verdicts on a box's total and self weight, where they were tested.
 * @param {Box} box
 * @returns {(number | undefined)[]}
 */
function verdictsOn({model, node, frame, depth}) {
	if (node >= 0) return [model.verdictsOf[node] & 3, model.verdictsOf[node] >> 2];
	return depth === 1 && model.frames[frame].color !== model.facts.neutralColor ? [CHANGED, CHANGED] : [];
}

/** @param {Box} box */
function describeDifference(box) {
	const {facts} = box.model, verdicts = verdictsOn(box);
	const pairs = [[box.total(BEFORE), box.total(WEIGHT)], [box.self(BEFORE), box.self(WEIGHT)]];
	const parts = pairs.map(([before, after], i) => {
		const doubt = verdicts[i] === NOISE && facts.diff?.judgesNoise ? ', within noise' : ', small';
		return `${i ? 'self' : 'total'} ${describeWeight(facts, before)} → ${describeWeight(facts, after)}, ` +
			describeChange(before, after) + (before === after || (verdicts[i] ?? CHANGED) === CHANGED ? '' : doubt);
	});
	if (facts.countsSamples) parts.push(`${box.total(SAMPLES_BEFORE)} → ${box.total(SAMPLES)} samples`);
	return parts.join('; ');
}

/** @param {Box} box */
function describeFigures(box) {
	const {facts, total} = box.model, samples = box.total(SAMPLES);
	if (facts.diff) return describeDifference(box);
	/** @param {number} weight */
	const part = (weight) => `${describeWeight(facts, weight)}, ${percent(weight / total[WEIGHT][0])}`;
	const parts = [`total ${part(box.total(WEIGHT))}`, `self ${part(box.self(WEIGHT))}`];
	if (facts.countsSamples && !facts.weighsSamples) parts.push(`${WHOLE.format(samples)} sample${samples === 1 ? '' : 's'}`);
	if (facts.countsSamples && samples < facts.fewSamples) parts.push('too few samples to trust');
	return parts.join('; ');
}

/** @param {Box} box */
function changeLabel(box) {
	const [total, self] = verdictsOn(box), before = box.total(BEFORE), after = box.total(WEIGHT);
	if (total !== CHANGED && self === CHANGED) return ' self ' + describeChange(box.self(BEFORE), box.self(WEIGHT));
	return total === CHANGED || !before || !after ? ' ' + describeChange(before, after) : '';
}

/**
 * @param {Element} parent
 * @param {string} tag
 * @param {Record<string, string | number>} [attributes]
 */
function addSvg(parent, tag, attributes = {}) {
	const element = document.createElementNS(SVG_NAMESPACE, tag);
	for (const name in attributes) element.setAttribute(name, String(attributes[name]));
	return parent.appendChild(element);
}

class Chart {
	/** @param {HTMLElement} scroller @param {Facts} facts */
	constructor(scroller, facts) {
		this.scroller = scroller;
		this.facts = facts;
		this.svg = addSvg(scroller, 'svg', {'font-family': 'monospace', 'font-size': facts.fontSize});
		/** @type {Place[][]} */
		this.rows = [];
		/** @type {Map<Element, Place>} */
		this.drawn = new Map();
		this.drawnRows = [0, 0];
		this.growsUp = facts.growsUp;
		this.zoomRow = 0;
		/** @type {Search | null} */
		this.search = null;
		/** @type {Box | null} */
		this.selected = null;
	}

	get width() {
		return Math.max(this.scroller.clientWidth - 20, 20);
	}

	get fitsWidth() {
		return this.svg.getAttribute('width') === String(this.width);
	}

	/** @param {Zoom} zoom @param {number} column */
	layOut(zoom, column) {
		const {width} = this;
		const scale = width / (boxesOf(zoom).reduce((sum, box) => sum + box.total(column), 0) || 1);
		this.rows = [];
		for (let box = /** @type {Box | null} */ (zoom.box); box; box = box.parent)
			this.rows[box.depth] = [{box, x: 0, width, row: box.depth}];
		this.zoomRow = zoom.box.depth;
		for (let row = zoom.box.depth; this.rows[row]; row++) {
			/** @type {Place[]} */
			const below = [];
			for (const place of this.rows[row])
				if (!place.run) this.placeChildren(place, place.box === zoom.box ? zoom.run : undefined, column, scale, below);
			if (below.length) this.rows.push(below);
		}
		this.svg.setAttribute('width', String(width));
		this.svg.setAttribute('height', String(this.rows.length * this.facts.rowHeight));
		this.scroller.classList.toggle('upward', this.growsUp);
	}

	/**
	 * @param {Place} parent
	 * @param {[number, number] | undefined} run
	 * @param {number} column
	 * @param {number} scale
	 * @param {Place[]} places
	 */
	placeChildren(parent, run, column, scale, places) {
		const {children} = parent.box, row = parent.row + 1;
		/** @type {Place | null} */
		let thin = null;
		for (let i = run?.[0] ?? 0, last = run?.[1] ?? children.length - 1, x = parent.x; i <= last; i++) {
			const box = children[i], width = box.total(column) * scale;
			if (width >= THINNEST) {
				if (box.frame !== OWN_TIME) places.push({box, x, width, row});
				thin = null;
			} else if (thin?.run && thin.width < 16 * THINNEST) {
				// Runs are kept narrow, so that a click on one always goes a long way in.
				thin.run[1] = i;
				thin.width += width;
			} else if (width && box.frame !== OWN_TIME) {
				places.push(thin = {box: parent.box, run: [i, i], x, width, row});
			}
			x += width;
		}
	}

	/** @param {number} row */
	topOf(row) {
		return (this.growsUp ? this.rows.length - 1 - row : row) * this.facts.rowHeight;
	}

	/**
	 * Scrolls so that the row is near the root's edge.
	 * @param {number} row
	 */
	scrollTo(row) {
		const top = this.topOf(Math.max(row - 3, 0));
		this.scroller.scrollTop = this.growsUp ? top + this.facts.rowHeight + 12 - this.scroller.clientHeight : top;
	}

	/** @param {number} row */
	keepInSight(row) {
		const {scroller} = this, top = this.topOf(row);
		scroller.scrollTop = Math.min(top, Math.max(scroller.scrollTop, top + this.facts.rowHeight + 12 - scroller.clientHeight));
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
		const [first, last] = this.rowsInSight();
		this.drawnRows = [first - ROWS_AHEAD, last + ROWS_AHEAD];
		this.drawn.clear();
		this.svg.replaceChildren();
		for (const row of this.rows.slice(Math.max(this.drawnRows[0], 0), this.drawnRows[1] + 1))
			for (const place of row) if (place.width >= 0.25) this.drawPlace(place);
	}

	/** @param {Place} place */
	classesOf(place) {
		const {box, run} = place, {search} = this;
		const classes = ['box', run ? 'thin' : box.model.frames[box.frame].look.replace(' ', '-')];
		if (place.row < this.zoomRow) classes.push('caller');
		if (!run && box === this.selected) classes.push('selected');
		if (!run && this.facts.diff && place.width > 3 && !(box.total(BEFORE) && box.total(WEIGHT))) classes.push('one-sided');
		if (search && (run ? boxesOf(place).some((child) => child.matched(search)) : search.frames[box.frame])) classes.push('match');
		else if (search && !this.facts.diff) classes.push('unmatched');
		return classes.join(' ');
	}

	/** @param {Place} place */
	colorOf({box, run}) {
		const {model} = box;
		if (run) return this.facts.thinColor;
		if (this.facts.hasNodeColors && box.node >= 0) return model.colorOf[box.node];
		return this.facts.diff && box.depth !== 1 ? this.facts.neutralColor : model.frames[box.frame].color;
	}

	/** @param {Place} place */
	drawPlace(place) {
		const {box, x, width} = place, {rowHeight, fontSize} = this.facts, y = this.topOf(place.row);
		const group = addSvg(this.svg, 'g', {class: this.classesOf(place)});
		this.drawn.set(group, place);
		addSvg(group, 'title').textContent = place.run ? 'frames too thin to draw' : `${box.name} (${describeFigures(box)})`;
		addSvg(group, 'rect', {x, y, width: width > 3 ? width - 0.6 : width, height: rowHeight - 1, fill: cssColor(this.colorOf(place))});
		const room = Math.floor((width - 2 * LABEL_PADDING) / (CHARACTER_WIDTH * fontSize));
		if (place.run || room < 3) return;
		let change = this.facts.diff ? changeLabel(box) : '';
		if (change.length + 3 > room) change = '';
		const fits = room - change.length;
		addSvg(group, 'text', {x: x + LABEL_PADDING, y: y + (rowHeight - 1) / 2 + 0.35 * fontSize}).textContent =
			(box.name.length > fits ? box.name.slice(0, fits - 1) + '…' : box.name) + change;
	}

	/** @param {Event} event */
	placeUnder({target}) {
		const group = target instanceof Element ? target.closest('.box') : null;
		return group ? this.drawn.get(group) : undefined;
	}
}
