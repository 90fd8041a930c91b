// One function: its figures, its callers and its callees.
import {functionBox, topDownRoot} from './box.js';
import {Chart} from './chart.js';
import {addButton, addHtml} from './dom.js';
import {fitName} from './names.js';
import {WEIGHT} from './profile.js';
import {NO_ID} from './shape.js';
import {describeFunction, describeOrigin, percentOf} from './wording.js';

const CALLER_NAME_LENGTH = 50, CALLERS_LISTED = 200;

export class FunctionView {
	/** @param {Element} parent @param {import('./viewer.js').Viewer} viewer @param {HTMLElement} slot For what the page adds. */
	constructor(parent, viewer, slot) {
		const {app} = this.viewer = viewer;
		this.hint = addHtml(parent, 'p', 'hint');
		const element = this.element = addHtml(parent, 'section', 'function-view');
		this.name = addHtml(element, 'h2');
		this.figures = addHtml(element, 'p', 'hint');
		const actions = addHtml(element, 'p', 'actions');
		addButton(actions, 'Focus', () => viewer.focusOn(app.state.selected[0])).title = 'Keep only the stacks that have it (o)';
		addButton(actions, 'Hide', () => viewer.hideFunction(app.state.selected[0])).title = 'Give its time to its callers (h)';
		this.hideModule = addButton(actions, 'Hide module', () => viewer.reshape({hideModule: [...app.state.hideModule, app.state.selected[1]]}));
		addButton(actions, 'Find', () => app.update({search: app.state.selected[0]})).title = 'Mark it in the graph';
		const on = {
			click: (/** @type {import('./chart.js').Place} */ {box}) => box.frame.isCode && app.update({selected: [box.name, box.frame.module]}),
			hover: (/** @type {import('./chart.js').Place | undefined} */ place) => viewer.hover(place),
		};
		element.append(slot);
		this.callersTitle = addHtml(element, 'h3');
		this.callers = new Chart(element, 'merged callers', app.facts, on);
		this.calleesTitle = addHtml(element, 'h3');
		this.callees = new Chart(element, 'merged callees', app.facts, on);
		this.direct = addHtml(element, 'div', 'direct');
	}

	/** @param {import('./graph.js').Graph} graph @param {number} column */
	show(graph, column) {
		const selected = this.viewer.app.selectedFunction;
		const id = selected ? graph.shape.findFunction(selected.name, selected.module) : NO_ID, figures = graph.functions.get(id);
		this.element.hidden = !figures;
		this.hint.hidden = Boolean(figures);
		this.hint.textContent = selected ? `${selected.name} is not in this graph.` : 'Choose a function to see its callers and callees.';
		if (!figures) return;
		this.name.textContent = this.name.title = figures.frame.name;
		this.figures.textContent = [describeFunction(graph, figures), describeOrigin({...figures.frame, inlined: false})].filter(Boolean).join(' · ');
		this.hideModule.hidden = !figures.frame.module;
		const titles = ['Callers', 'Callees'].map((title) => graph.isPruned ? `${title}, as far as the file has them` : title);
		if (graph.profile.isReversed) titles.reverse();
		[this.callersTitle.textContent, this.calleesTitle.textContent] = titles;
		const all = topDownRoot(graph, true);
		this.callers.show({box: functionBox(all, id, 'callers', null)}, column, true);
		this.callees.show({box: functionBox(all, id, 'callees', null)}, column, true);
		this.listCallers(graph, figures.frame.name);
	}

	/** @param {import('./graph.js').Graph} graph @param {string} name */
	listCallers(graph, name) {
		this.direct.replaceChildren();
		if (graph.profile.isReversed) return;
		addHtml(this.direct, 'h3', '', 'Direct callers, by share of all');
		for (const {frame, total} of graph.directCallers(name).slice(0, CALLERS_LISTED)) {
			const line = addHtml(this.direct, 'p');
			line.title = frame.name;
			addHtml(line, 'span', '', (graph.isPruned ? '≥' : '') + percentOf(total[WEIGHT], graph.total[WEIGHT][0]));
			const choose = () => this.viewer.app.update({selected: [frame.name, frame.module]});
			addButton(line, fitName(frame.name, CALLER_NAME_LENGTH), choose, 'plain').disabled = !frame.isCode;
		}
	}
}
