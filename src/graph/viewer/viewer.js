// Joins the viewer's parts: turns the state into a drawing, and what the user does into changes of the state.
import {stepTo, takeStep, topDownRoot} from './box.js';
import {boxesOf, Chart} from './chart.js';
import {commandLine, reshapingWords} from './command.js';
import {addHtml} from './dom.js';
import {Footer} from './footer.js';
import {FunctionView} from './function_view.js';
import {Graph} from './graph.js';
import {fillHeader, functionLabelled} from './header.js';
import {handleKey} from './keys.js';
import {COMBINED, WEIGHT} from './profile.js';
import {foldedText, offerFile, plainSvg} from './saving.js';
import {matcherFor, Search} from './search.js';
import {isListed, Shape, shownName} from './shape.js';
import {stateFromHash, stateToHash} from './state.js';
import {FunctionTable, sortFunctions} from './table.js';
import {Toolbar, WIDTH_COLUMNS} from './toolbar.js';
import {boxOfNode, viewOf} from './view.js';
import {describeMatches} from './wording.js';

/** @typedef {import('./app.js').App} App */
/** @typedef {import('./chart.js').Zoom} Zoom */
/** @typedef {import('./state.js').State} State */

// In milliseconds: how long a drag must rest before the graph is drawn in full.
const DRAFT_TIME = 400;

export class Viewer {
	/**
	 * @param {HTMLElement} element
	 * @param {(slots: import('./app.js').Slots) => App} makeApp
	 * @param {boolean} ownsDocument If not, the URL and the focus are the surrounding page's.
	 */
	constructor(element, makeApp, ownsDocument) {
		const slots = {above: addHtml(element, 'div', 'above'), panel: addHtml(element, 'div'), toolbar: addHtml(element, 'span', 'switches')};
		const app = this.app = makeApp(slots);
		this.ownsDocument = ownsDocument;
		this.initial = app.state;
		this.isLinkWhole = true;
		if (ownsDocument) app.state = this.readUrl();
		this.graph = new Graph(app.profile, new Shape(app.profile, app.state));
		this.view = viewOf(this.graph, app.state, false);
		/** @type {Search | null} */
		this.search = null;
		/** @type {Zoom | undefined} */
		this.hovered = undefined;
		this.drawnZoom = '';
		this.draftTimer = 0;

		this.header = addHtml(element, 'header');
		this.toolbar = new Toolbar(element, this);
		const main = addHtml(element, 'div', 'main'), graphs = addHtml(main, 'div', 'graphs');
		graphs.append(slots.above);
		this.chart = new Chart(graphs, 'scroller', app.facts, {click: (place) => this.zoomTo(place), hover: (place) => this.hover(place)});
		this.chart.scroller.tabIndex = 0;
		this.panel = addHtml(main, 'aside');
		this.table = new FunctionTable(this.panel, app);
		this.functionView = new FunctionView(this.panel, this, slots.panel);
		this.footer = new Footer(element, app.facts.fewSamples);

		app.commandWords = () => reshapingWords(app.profile.frames, app.state);
		app.prepare = (isNewStep) => this.prepare(isNewStep);
		app.draw = () => this.draw();
		app.endGesture = () => this.finishDraft();
		this.findMatches();
		element.addEventListener('keydown', (event) => handleKey(this, event));
		if (ownsDocument) addEventListener('popstate', () => app.enter(this.readUrl(), false));
		if (ownsDocument && window === top) this.focusChart();
	}

	readUrl() {
		const {state, isWhole} = stateFromHash(location.hash, this.initial);
		this.isLinkWhole = isWhole;
		return state;
	}

	/** @param {boolean} isNewStep Whether the browser's Back button should undo it. */
	writeUrl(isNewStep) {
		const hash = stateToHash(this.app.state, this.initial);
		try {
			if (hash !== (location.hash || '#')) history[isNewStep ? 'pushState' : 'replaceState'](null, '', hash);
		} catch (error) {
			// A sandboxed frame has no history to write to, and a browser limits how often it is written.
			if (!(error instanceof DOMException)) throw error;
		}
	}

	/** @param {boolean} isNewStep */
	prepare(isNewStep) {
		if (isNewStep) this.isLinkWhole = true;
		// Writing the URL is slow, so within a drag it waits for the draft's end.
		const canWait = this.app.isInGesture && this.chart.isDraft && !isNewStep;
		if (this.ownsDocument && !canWait) this.writeUrl(isNewStep);
		this.findMatches();
	}

	findMatches() {
		const {app} = this, {state} = app;
		const matches = state.search ? matcherFor(state.search, this.graphFor(state).frames) : () => false;
		app.matches = (frame) => matches({...frame, name: shownName(frame, state)});
	}

	/** @param {State} state */
	graphFor(state) {
		const {profile} = this.app, {shape} = this.graph;
		if (!shape.fits(profile, state)) this.graph = new Graph(profile, new Shape(profile, state));
		else if (this.graph.profile !== profile) this.graph = new Graph(profile, shape);
		return this.graph;
	}

	get canReverse() {
		return !this.app.profile.isChronological && !this.app.profile.isReversed;
	}

	get isBottomUp() {
		return this.canReverse && this.app.state.bottomUp;
	}

	get isZoomed() {
		const {zoom, scope} = this.view;
		return Boolean(zoom.box.parent || zoom.run || scope.parent);
	}

	/** What the keys and the menu act on. */
	get currentBox() {
		if (this.hovered && !this.hovered.run) return this.hovered.box;
		return this.chart.cursor ?? this.view.zoom.box;
	}

	notices() {
		const {state, profile} = this.app, {missing, scope} = this.view, notices = [];
		if (!this.isLinkWhole) notices.push('A part of this link was not understood.');
		if (missing !== undefined) notices.push(`The zoom stops early: ${missing} is not there in this graph.`);
		for (const name of [...state.focus, ...state.hide])
			if (!profile.frames.some((frame) => isListed([name], frame, state))) notices.push(`${name} is not in this graph.`);
		if (this.isBottomUp && scope.parent) notices.push(`Only the stacks through ${scope.name}.`);
		if (this.graph.hasLowerBounds) notices.push('The file leaves out light calls, which cannot be reshaped.');
		if (this.graph.isDifferential && this.graph.shape.isReshaped) notices.push('Reshaped differences are not tested: run the command below.');
		return notices;
	}

	draw() {
		const {app, chart} = this, {state} = app, graph = this.graphFor(state);
		const column = graph.isDifferential ? WIDTH_COLUMNS.get(state.widths) ?? COMBINED : WEIGHT;
		const {zoom} = this.view = viewOf(graph, state, this.isBottomUp);
		const search = this.search = chart.search = state.search ? new Search(graph, matcherFor(state.search, graph.frames)) : null;
		const zoomedBoxes = search && this.isZoomed ? boxesOf(zoom) : [];
		this.toolbar.show(search ? describeMatches(search, zoomedBoxes) : '', this.notices());
		fillHeader(this.header, app.facts, state.byWeight, (label) => this.chooseLabelled(label));
		this.footer.showCommand(commandLine(app), Boolean(app.facts.command));
		this.panel.hidden = !state.panel;
		if (state.panel) {
			this.table.show(graph, search);
			this.functionView.show(graph, column);
		}
		const drawnZoom = JSON.stringify([state.zoom, state.upZoom, state.bottomUp, state.growsUp]);
		chart.growsUp = state.growsUp;
		chart.cursor = zoom.box.parent ? zoom.box : null;
		chart.isDraft = app.isInGesture && graph.profile !== chart.zoom?.box.graph.profile;
		chart.show(zoom, column, drawnZoom !== this.drawnZoom);
		this.drawnZoom = drawnZoom;
		this.hover();
		clearTimeout(this.draftTimer);
		if (chart.isDraft) this.draftTimer = setTimeout(() => this.finishDraft(), DRAFT_TIME);
	}

	finishDraft() {
		if (this.ownsDocument) this.writeUrl(false);
		if (!this.chart.isDraft) return;
		this.chart.isDraft = false;
		this.chart.draw();
	}

	/** @param {Zoom} [place] */
	hover(place) {
		const {cursor, column} = this.chart;
		this.hovered = place;
		this.footer.describe(place ?? (cursor ? {box: cursor} : undefined), column);
	}

	focusChart() {
		this.chart.scroller.focus({preventScroll: true});
	}

	/** @param {Zoom} zoom */
	zoomTo({box, run}) {
		if (run && run[0] === run[1]) [box, run] = [box.children[run[0]], undefined];
		/** @type {Partial<State>} */
		const changes = {[this.isBottomUp ? 'upZoom' : 'zoom']: box.path().map(stepTo), run: run?.map((i) => stepTo(box.children[i])) ?? []};
		if (box.frame.isCode) changes.selected = [box.name, box.frame.module];
		this.app.update(changes);
		this.focusChart();
	}

	zoomOut() {
		const {box, run} = this.view.zoom;
		if (run) this.zoomTo({box});
		else if (box.parent) this.zoomTo({box: box.parent});
		else this.app.update({zoom: this.app.state.zoom.slice(0, -1)});
	}

	resetZoom() {
		this.app.update({zoom: [], upZoom: [], run: []});
		this.focusChart();
	}

	toggleBottomUp() {
		if (this.canReverse) this.app.update({bottomUp: !this.app.state.bottomUp, upZoom: [], run: []});
	}

	/** Keeps the zoom, without the frames that are no longer on the way to it. @param {Partial<State>} changes */
	reshape(changes) {
		const state = {...this.app.state, ...changes};
		let box = topDownRoot(this.graphFor(state), state.byWeight);
		for (const old of this.view.scope.path()) box = takeStep(box, shownName(old.frame, state)) ?? box;
		const remains = this.graph.functions.has(this.graph.shape.findFunction(state.selected[0], state.selected[1]));
		this.app.update({...changes, zoom: box.path().map(stepTo), upZoom: [], run: [], selected: remains ? state.selected : []});
		this.focusChart();
	}

	/** @param {string} name */
	focusOn(name) {
		this.reshape({focus: [name]});
	}

	/** @param {string} name */
	hideFunction(name) {
		this.reshape({hide: [...this.app.state.hide, name]});
	}

	/** @param {string} label As the header has it. */
	chooseLabelled(label) {
		const functions = sortFunctions([...this.graph.functions.values()], () => 0);
		const found = functionLabelled(label, functions) ?? functionLabelled(shownName({name: label, isCode: true}, this.app.state), functions);
		this.app.update({panel: true, selected: [found?.frame.name ?? label, found?.frame.module ?? '']});
		this.focusChart();
		// In a narrow window the panel is below the graph.
		this.panel.scrollIntoView({block: 'nearest'});
	}

	/** Zooms into the next or the previous match. @param {number} direction */
	stepThroughMatches(direction) {
		const nodes = this.search?.outermostMatches() ?? [];
		if (!nodes.length) return;
		const current = nodes.indexOf(this.view.scope.nodes[0]);
		const next = current < 0 && direction < 0 ? nodes.length - 1 : (current + direction + nodes.length) % nodes.length;
		const box = boxOfNode(this.view.scope.top, nodes[next]);
		this.app.update({bottomUp: false, zoom: box.path().map(stepTo), upZoom: [], run: [], selected: box.frame.isCode ? [box.name, box.frame.module] : []});
		this.toolbar.matched.append(` · ${next + 1} of ${nodes.length}`);
	}

	copyName() {
		this.footer.copy(this.currentBox.name);
	}

	copyStack() {
		const box = this.currentBox, names = [box.top, ...box.path()].filter(({frame}) => frame.kind !== 'root').map(({name}) => name);
		this.footer.copy((box.leadsTo === 'callees' ? names : names.reverse()).join(';'));
	}

	copyCommand() {
		this.footer.copy(commandLine(this.app));
	}

	saveSvg() {
		offerFile('view.svg', 'image/svg+xml', plainSvg(this.chart, [this.app.facts.title, commandLine(this.app), ...this.notices()]));
	}

	saveFolded() {
		offerFile('view.folded', 'text/plain', foldedText(this.view.scope));
	}
}
