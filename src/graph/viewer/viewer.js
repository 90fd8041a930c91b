// The page around the chart: header, controls, keys and the state in the URL. Names only ever
// become text nodes.

const HTML_NAMESPACE = 'http://www.w3.org/1999/xhtml';
const KEYS_HELP = 'Click a frame to zoom. Keys: arrows move, Enter zooms, Backspace zooms out, Esc resets, ' +
	'/ searches, b is bottom-up, f flips, c copies the name, s the stack.';
/** @type {Record<string, number>} */
const WIDTH_COLUMNS = {combined: COMBINED, before: BEFORE, after: WEIGHT};

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Element} parent
 * @param {Tag} tag
 * @param {string} [className]
 * @param {string} [text]
 */
function addHtml(parent, tag, className = '', text = '') {
	const element = /** @type {HTMLElementTagNameMap[Tag]} */ (document.createElementNS(HTML_NAMESPACE, tag));
	if (className) element.className = className;
	element.textContent = text;
	return parent.appendChild(element);
}

/** @param {Element} app @param {Facts} facts */
function addHeader(app, facts) {
	const header = addHtml(app, 'header');
	addHtml(header, 'h1', '', facts.title);
	for (const line of facts.lines) addHtml(header, 'p', '', line);
	addHtml(header, 'p', facts.isHealthy ? '' : 'unhealthy', facts.health);
	const legend = addHtml(header, 'p', 'legend');
	for (const [label, color] of facts.legend) {
		const entry = addHtml(legend, 'span');
		addHtml(entry, 'i').style.background = cssColor(color);
		entry.append(label);
	}
	addHtml(legend, 'span', '', facts.howToRead);
}

class Viewer {
	/** @param {Element} app @param {Model} model */
	constructor(app, model) {
		const {facts} = this.model = model;
		addHeader(app, facts);
		const bar = addHtml(app, 'nav');
		/** @param {string} label @param {() => void} action */
		const addButton = (label, action) => {
			const button = addHtml(bar, 'button', '', label);
			button.addEventListener('click', action);
			return button;
		};
		this.resetButton = addButton('Reset zoom', () => this.zoomTo({box: this.root}));
		this.outButton = addButton('Zoom out', () => this.zoomOut());
		this.reverseButton = addButton('Bottom-up', () => this.toggleReverse());
		this.reverseButton.hidden = !facts.canReverse;
		this.reverseButton.title = 'Merge stacks from their leaves, with callers below';
		addButton('Flip', () => this.flip());
		this.widths = addHtml(bar, 'select');
		this.widths.hidden = !facts.diff;
		this.widths.setAttribute('aria-label', 'Widths');
		for (const name in WIDTH_COLUMNS) addHtml(this.widths, 'option', '', `Widths: ${name}`).value = name;
		addButton('Copy name', () => this.copy(false));
		addButton('Copy stack', () => this.copy(true));
		this.pattern = addHtml(bar, 'input');
		this.pattern.placeholder = 'Search (regular expression)';
		this.pattern.setAttribute('aria-label', 'Search');
		this.matched = addHtml(bar, 'span', 'matched');
		this.chart = new Chart(addHtml(app, 'div', 'scroller'), facts);
		this.chart.scroller.tabIndex = 0;
		const footer = addHtml(app, 'footer');
		footer.setAttribute('aria-live', 'polite');
		this.figures = addHtml(footer, 'p', 'figures');
		this.name = addHtml(footer, 'p', 'name');

		this.root = Box.root(model, facts.reverse);
		/** @type {Zoom} */
		this.zoom = {box: this.root};
		this.listen(app);
		this.readUrl();
	}

	get column() {
		return this.model.facts.diff ? WIDTH_COLUMNS[this.widths.value] : WEIGHT;
	}

	get bottomUp() {
		return this.root.node < 0;
	}

	/** @param {Element} app */
	listen(app) {
		const {chart} = this;
		chart.svg.addEventListener('click', (event) => {
			const place = chart.placeUnder(event);
			if (place) this.zoomTo(place);
		});
		chart.svg.addEventListener('mousemove', (event) => this.showDetails(chart.placeUnder(event)));
		chart.svg.addEventListener('mouseleave', () => this.showDetails());
		chart.scroller.addEventListener('scroll', () => chart.drawIfScrolledAway());
		for (const control of [this.pattern, this.widths]) {
			control.addEventListener('input', () => {
				this.findMatches();
				this.refresh();
				this.writeUrl(false);
			});
		}
		app.addEventListener('keydown', (event) => this.onKey(/** @type {KeyboardEvent} */ (event)));
		new ResizeObserver(() => chart.fitsWidth ? chart.drawIfScrolledAway() : this.refresh()).observe(chart.scroller);
		addEventListener('popstate', () => this.readUrl());
		if (window === top) chart.scroller.focus({preventScroll: true});
	}

	findMatches() {
		const text = this.pattern.value;
		this.chart.search = null;
		try {
			// Case matters only once the pattern has a capital letter.
			const flags = /[A-Z]/.test(text.replace(/\\./g, '')) ? '' : 'i';
			if (text) this.chart.search = new Search(this.model, new RegExp(text, flags), this.column);
		} catch (error) {
			if (!(error instanceof SyntaxError)) throw error;
		}
	}

	showMatchedShare() {
		const {search} = this.chart, boxes = boxesOf(this.zoom), isInvalid = !search && this.pattern.value !== '';
		this.matched.classList.toggle('invalid', isInvalid);
		this.matched.textContent = isInvalid ? 'Not a regular expression' : '';
		if (!search) return;
		const matched = boxes.reduce((sum, box) => sum + box.matched(search), 0);
		const shown = boxes.reduce((sum, box) => sum + box.total(this.column), 0);
		this.matched.textContent = `Matched: ${this.model.frameOf.includes(OMITTED) ? 'at least ' : ''}${percent(matched / (shown || 1))}` +
			(this.isZoomed ? ` of this zoom, ${percent(matched / this.root.total(this.column))} of all` : '');
	}

	get isZoomed() {
		return this.zoom.box !== this.root || Boolean(this.zoom.run);
	}

	/** @param {Zoom} [shown] */
	showDetails(shown = this.chart.selected ? {box: this.chart.selected} : undefined) {
		if (!shown) {
			this.name.textContent = '';
			this.figures.textContent = KEYS_HELP;
		} else if (shown.run) {
			const boxes = boxesOf(shown), share = boxes.reduce((sum, box) => sum + box.total(this.column), 0) / this.root.total(this.column);
			this.name.textContent = boxes.slice(0, 5).map((box) => box.name).join(', ') + (boxes.length > 5 ? ', …' : '');
			this.figures.textContent = `${boxes.length} too thin to draw, ${percent(share)} in all. Click to zoom in.`;
		} else {
			const {name, module, look} = this.model.frames[shown.box.frame];
			this.name.textContent = name;
			this.figures.textContent = [describeFigures(shown.box), module && `in ${module}`, look && `(${look})`].join('  ');
		}
	}

	/** @param {boolean} [scrolls] */
	refresh(scrolls = false) {
		this.resetButton.disabled = this.outButton.disabled = !this.isZoomed;
		this.reverseButton.setAttribute('aria-pressed', String(this.bottomUp));
		this.showMatchedShare();
		this.showDetails();
		this.chart.layOut(this.zoom, this.column);
		if (scrolls) this.chart.scrollTo(this.zoom.box.depth);
		this.chart.draw();
	}

	/** @param {Zoom} zoom */
	zoomTo({box, run}) {
		this.zoom = run && run[0] === run[1] ? {box: box.children[run[0]]} : {box, run};
		this.chart.selected = this.zoom.box.parent ? this.zoom.box : null;
		this.refresh(true);
		this.writeUrl(true);
		this.chart.scroller.focus({preventScroll: true});
	}

	zoomOut() {
		this.zoomTo({box: this.zoom.run ? this.zoom.box : this.zoom.box.parent ?? this.root});
	}

	toggleReverse() {
		if (!this.model.facts.canReverse) return;
		this.root = Box.root(this.model, !this.bottomUp);
		this.zoomTo({box: this.root});
	}

	flip() {
		this.chart.growsUp = !this.chart.growsUp;
		this.refresh(true);
		this.writeUrl(false);
	}

	/** @param {boolean} wholeStack */
	copy(wholeStack) {
		const box = this.chart.selected ?? this.zoom.box, names = box.path().map(({name}) => name);
		const text = wholeStack ? (this.bottomUp ? names.reverse() : names).join(';') : box.name;
		/** @param {string} message */
		const say = (message) => {
			this.figures.textContent = message;
			this.name.textContent = text;
		};
		// Pages served without TLS have no clipboard.
		Promise.resolve().then(() => navigator.clipboard.writeText(text))
			.then(() => say('Copied:'), () => say('The browser does not allow copying here. Select this instead:'));
	}

	/** @param {number} down @param {number} right */
	moveSelection(down, right) {
		const {chart} = this, box = chart.selected ?? this.zoom.box;
		const row = (chart.rows[box.depth + down] ?? []).filter((place) => !place.run);
		let next = down < 0 ? box.parent : row[row.findIndex((place) => place.box === box) + right]?.box;
		if (down > 0) next = row.filter((place) => place.box.parent === box).sort((a, b) => b.width - a.width)[0]?.box;
		chart.selected = next ?? box;
		chart.keepInSight(chart.selected.depth);
		chart.draw();
		this.showDetails();
	}

	/** @param {KeyboardEvent} event */
	onKey(event) {
		const deeper = this.chart.growsUp ? -1 : 1, inChart = event.target === this.chart.scroller;
		const key = (event.ctrlKey || event.metaKey) && event.key === 'f' ? '/' : event.ctrlKey || event.metaKey || event.altKey ? '' : event.key;
		const leaveSearch = () => this.chart.scroller.focus();
		const clearSearch = () => {
			this.pattern.value = '';
			this.pattern.dispatchEvent(new Event('input'));
			leaveSearch();
		};
		/** @type {Record<string, (() => void) | false>} */
		const actions = event.target === this.pattern ? {Enter: leaveSearch, Escape: clearSearch} : {
			'ArrowDown': inChart && (() => this.moveSelection(deeper, 0)),
			'ArrowUp': inChart && (() => this.moveSelection(-deeper, 0)),
			'ArrowLeft': inChart && (() => this.moveSelection(0, -1)),
			'ArrowRight': inChart && (() => this.moveSelection(0, 1)),
			'Enter': inChart && (() => this.zoomTo({box: this.chart.selected ?? this.root})),
			'Backspace': () => this.zoomOut(),
			'Escape': this.isZoomed ? () => this.zoomTo({box: this.root}) : clearSearch,
			'/': () => {
				this.pattern.focus();
				this.pattern.select();
			},
			'b': () => this.toggleReverse(),
			'f': () => this.flip(),
			'c': () => this.copy(false),
			's': () => this.copy(true),
		};
		const action = actions[key];
		if (!action) return;
		event.preventDefault();
		action();
	}

	/** @param {boolean} isNewPage Whether the browser's Back button should undo it. */
	writeUrl(isNewPage) {
		const {facts} = this.model, state = new URLSearchParams();
		const path = this.zoom.box.path().map((box) => box.parent?.children.indexOf(box));
		if (path.length) state.set('zoom', path.join('.'));
		if (this.zoom.run) state.set('run', this.zoom.run.join('.'));
		if (this.pattern.value) state.set('search', this.pattern.value);
		if (this.bottomUp !== facts.reverse) state.set('view', this.bottomUp ? 'bottom-up' : 'top-down');
		if (this.chart.growsUp !== facts.growsUp) state.set('flip', '1');
		if (this.widths.selectedIndex > 0) state.set('widths', this.widths.value);
		try {
			history[isNewPage ? 'pushState' : 'replaceState'](null, '', `#${state}`);
		} catch (error) {
			// A sandboxed frame has no history to write to.
			if (!(error instanceof DOMException)) throw error;
		}
	}

	readUrl() {
		const {facts} = this.model, state = new URLSearchParams(location.hash.slice(1));
		/** @param {string} name */
		const numbers = (name) => state.get(name)?.match(/\d+/g)?.map(Number) ?? [];
		const bottomUp = facts.canReverse && (state.has('view') ? state.get('view') === 'bottom-up' : facts.reverse);
		if (bottomUp !== this.bottomUp) this.root = Box.root(this.model, bottomUp);
		const box = numbers('zoom').reduce((parent, index) => parent.children[index] ?? parent, this.root);
		const [first, last] = numbers('run');
		this.zoom = {box, run: first <= last && last < box.children.length ? [first, last] : undefined};
		this.chart.selected = box.parent ? box : null;
		this.chart.growsUp = facts.growsUp !== state.has('flip');
		this.pattern.value = state.get('search') ?? '';
		this.widths.selectedIndex = Math.max(Object.keys(WIDTH_COLUMNS).indexOf(state.get('widths') ?? ''), 0);
		this.findMatches();
		this.refresh(true);
	}
}

/** @param {SVGSVGElement} svg */
async function start(svg) {
	// Laying out a picture that is about to go would double the wait.
	svg.classList.add('unpacking');
	const parsed = document.readyState === 'loading' && new Promise((done) => document.addEventListener('DOMContentLoaded', done));
	const [model] = await Promise.all([Model.unpack(svg.querySelector('metadata')?.textContent ?? ''), parsed])
		.finally(() => svg.classList.remove('unpacking'));
	svg.querySelector('.picture')?.remove();
	svg.removeAttribute('viewBox');
	svg.style.cssText = 'display: block; width: 100%; height: 100vh';
	if (svg === /** @type {Element} */ (document.documentElement)) document.title = model.facts.title;
	new Viewer(addHtml(addSvg(svg, 'foreignObject', {width: '100%', height: '100%'}), 'div', 'app'), model);
}

// A browser too old to inflate the data keeps the plain picture.
const ownSvg = document.currentScript?.closest('svg');
if (ownSvg && typeof DecompressionStream === 'function') start(ownSvg);
