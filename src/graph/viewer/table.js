// The table of functions.
import {compareText} from './box.js';
import {addButton, addHtml} from './dom.js';
import {fitName} from './names.js';
import {BEFORE, SAMPLES, WEIGHT} from './profile.js';
import {describeChange, describeDoubt, percentOf, WHOLE_NUMBER} from './wording.js';

/** @typedef {import('./graph.js').Figures} Figures */
/** @typedef {import('./graph.js').Graph} Graph */
/** @typedef {{title: string, value: (figures: Figures) => number | string, text: (figures: Figures) => string, whole?: number}} Column */

const ROWS_AT_ONCE = 60;
// In pixels: an average character, and the columns of numbers. The names have a part of what those leave.
const TABLE_CHARACTER = 6.8, NUMBERS_WIDTH = 200, NAMES_PART = 0.72, SHORTEST_TABLE_NAME = 22;

/** @param {Graph} graph @param {number} width @returns {Column[]} */
function tableColumns(graph, width) {
	const room = Math.max(Math.floor((width - NUMBERS_WIDTH) * NAMES_PART / TABLE_CHARACTER), SHORTEST_TABLE_NAME);
	const whole = graph.total[WEIGHT][0], bound = graph.hasLowerBounds ? '≥' : '';
	/** @type {Column[]} */
	const columns = [
		{title: 'self', whole, value: ({self}) => self[WEIGHT], text: ({self}) => bound + percentOf(self[WEIGHT], whole)},
		{title: 'total', whole, value: ({total}) => total[WEIGHT], text: ({total}) => bound + percentOf(total[WEIGHT], whole)},
	];
	if (graph.isDifferential) {
		/** @param {Figures} figures */
		const text = ({self, frame}) => self[BEFORE] === self[WEIGHT] ? '' :
			`${describeChange(self[BEFORE], self[WEIGHT])} ${describeDoubt(graph, graph.shape.isReshaped ? undefined : frame.verdict)}`;
		columns.push({title: 'self change', value: ({self}) => Math.abs(self[WEIGHT] - self[BEFORE]), text});
	} else if (graph.profile.quantity.countsSamples) {
		columns.push({title: 'samples', value: ({self}) => self[SAMPLES], text: ({self}) => WHOLE_NUMBER.format(self[SAMPLES])});
	}
	columns.push({title: 'function', value: ({frame}) => frame.name, text: ({frame}) => fitName(frame.name, room)});
	if (graph.frames.some((frame) => frame.module)) columns.push({title: 'module', value: ({frame}) => frame.module, text: ({frame}) => frame.module});
	return columns;
}

/** Numbers fall and text rises; ties are ordered as in `top`. @param {Figures[]} rows @param {Column['value']} value */
export function sortFunctions(rows, value) {
	return rows.sort((a, b) => {
		const left = value(a), right = value(b);
		const order = typeof left === 'string' ? compareText(left, String(right)) : Number(right) - left;
		return order || b.self[WEIGHT] - a.self[WEIGHT] || b.total[WEIGHT] - a.total[WEIGHT] || compareText(a.frame.name, b.frame.name);
	});
}

export class FunctionTable {
	/** @param {Element} parent @param {import('./app.js').App} app */
	constructor(parent, app) {
		this.app = app;
		this.element = addHtml(parent, 'div', 'functions');
		this.limit = ROWS_AT_ONCE;
	}

	/** @param {Graph} graph @param {import('./search.js').Search | null} search */
	show(graph, search) {
		const {app, element} = this, {scrollTop} = element, columns = tableColumns(graph, element.clientWidth);
		const sorted = columns.find(({title}) => title === app.state.sort) ?? columns[0];
		const rows = sortFunctions([...graph.functions.values()].filter(({id}) => !search || search.frames[id]), sorted.value);
		const focused = [...element.querySelectorAll('button')].findIndex((button) => button.matches(':focus'));
		element.replaceChildren();
		const table = addHtml(element, 'table'), head = addHtml(addHtml(table, 'thead'), 'tr'), body = addHtml(table, 'tbody');
		for (const column of columns) {
			const cell = addHtml(head, 'th', column.title.replace(' ', '-'));
			addButton(cell, column.title, () => app.update({sort: column.title}), 'plain');
			if (column === sorted) cell.setAttribute('aria-sort', ['function', 'module'].includes(column.title) ? 'ascending' : 'descending');
		}
		for (const figures of rows.slice(0, this.limit)) this.addRow(body, columns, figures);
		const showMore = () => {
			this.limit *= 4;
			this.show(graph, search);
		};
		if (rows.length > this.limit) addButton(element, `Show more of the ${WHOLE_NUMBER.format(rows.length)} functions`, showMore, 'link more');
		if (!rows.length) addHtml(element, 'p', 'hint', 'No function matches.');
		if (graph.profile.lacksFunctions) addHtml(element, 'p', 'hint', 'The lightest functions are left out to keep the file small.');
		element.querySelectorAll('button')[focused]?.focus({preventScroll: true});
		element.scrollTop = scrollTop;
	}

	/** @param {Element} body @param {Column[]} columns @param {Figures} figures */
	addRow(body, columns, figures) {
		const {name, module} = figures.frame, selected = this.app.selectedFunction;
		const row = addHtml(body, 'tr', selected?.name === name && selected.module === module ? 'chosen' : '');
		row.title = name;
		row.addEventListener('click', () => this.app.update({selected: [name, module]}));
		for (const {title, text, value, whole} of columns) {
			const cell = addHtml(row, 'td', title.replace(' ', '-'));
			// The button is for the keyboard: its click reaches the row.
			if (title === 'function') addButton(cell, text(figures), () => {}, 'plain');
			else cell.textContent = text(figures);
			if (whole) cell.style.backgroundSize = `${percentOf(Number(value(figures)), whole)} 70%`;
		}
	}
}
