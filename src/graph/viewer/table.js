// The table of functions.
import {compareText} from './box.js';
import {addButton, addHtml} from './dom.js';
import {fitName} from './names.js';
import {BEFORE, SAMPLES, WEIGHT} from './profile.js';
import {isRatioTrusted, ratioOf, ratioText} from './ratio.js';
import {describeChange, describeDoubt, percentOf, WHOLE_NUMBER} from './wording.js';

/** @typedef {import('./graph.js').Figures} Figures */
/** @typedef {import('./graph.js').Graph} Graph */
/** @typedef {{title: string, value: (figures: Figures) => number | string, text: (figures: Figures) => string, whole?: number}} Column */

const ROWS_AT_ONCE = 60;
// In pixels: an average character, and the columns of numbers. The names have a part of what those leave.
const TABLE_CHARACTER = 6.8, NUMBERS_WIDTH = 200, NAMES_PART = 0.72, SHORTEST_TABLE_NAME = 22;

/**
 * Of self weights. Those on too few samples are sorted last.
 * @param {import('./profile.js').Profile} profile @param {import('./profile.js').RatioScale} scale @returns {Column}
 */
function ratioColumn(profile, scale) {
	/** @param {Figures} figures */
	const isTrusted = ({self}) => isRatioTrusted(profile, (column) => self[column]);
	/** @param {Figures} figures */
	const text = (figures) => ratioText(scale, (column) => figures.self[column]) + (isTrusted(figures) ? '' : '?');
	return {
		title: 'ratio',
		value: (figures) => (isTrusted(figures) ? ratioOf((column) => figures.self[column]) : -1),
		text: (figures) => (figures.self[WEIGHT] ? text(figures) : ''),
	};
}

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
		const text = ({self, frame}) => {
			if (self[BEFORE] === self[WEIGHT]) return '';
			const verdict = graph.shape.isReshaped ? undefined : frame.verdict;
			return `${describeChange(self[BEFORE], self[WEIGHT])} ${describeDoubt(graph, verdict)}`;
		};
		columns.push({title: 'self change', value: ({self}) => Math.abs(self[WEIGHT] - self[BEFORE]), text});
	} else if (graph.profile.other) {
		columns.push(ratioColumn(graph.profile, graph.profile.other.scale));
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

/** Writing the same text again would have it laid out again. @param {Element} element @param {string} text */
function setText(element, text) {
	if (element.firstChild instanceof Text) {
		if (element.firstChild.data !== text) element.firstChild.data = text;
	} else {
		element.textContent = text;
	}
}

/** Its rows stay and only their text changes, which is fast enough for a drag and keeps the focus. */
export class FunctionTable {
	/** @param {Element} parent @param {import('./app.js').App} app */
	constructor(parent, app) {
		this.app = app;
		this.element = addHtml(parent, 'div', 'functions');
		const table = addHtml(this.element, 'table');
		this.head = addHtml(addHtml(table, 'thead'), 'tr');
		this.body = addHtml(table, 'tbody');
		this.notes = addHtml(this.element, 'div');
		this.limit = ROWS_AT_ONCE;
		this.titles = '';
		/** @type {Figures[]} */
		this.listed = [];
	}

	/** @param {Graph} graph @param {import('./search.js').Search | null} search */
	show(graph, search) {
		const {app, body, notes} = this, columns = tableColumns(graph, this.element.clientWidth);
		const sorted = columns.find(({title}) => title === app.state.sort) ?? columns[0];
		const rows = sortFunctions([...graph.functions.values()].filter(({id}) => !search || search.frames[id]), sorted.value);
		this.showHead(columns, sorted);
		this.listed = rows.slice(0, this.limit);
		const elements = [...body.rows];
		for (const [index, figures] of this.listed.entries()) this.fillRow(elements[index] ?? this.addRow(columns, index), columns, figures);
		for (const spare of elements.slice(this.listed.length)) spare.remove();

		const showMore = () => {
			const firstNew = this.limit;
			this.limit *= 4;
			this.show(graph, search);
			body.rows[firstNew].querySelector('button')?.focus({preventScroll: true});
		};
		notes.replaceChildren();
		if (rows.length > this.limit) addButton(notes, `Show more of the ${WHOLE_NUMBER.format(rows.length)} functions`, showMore, 'link more');
		if (!rows.length) addHtml(notes, 'p', 'hint', 'No function matches.');
		if (graph.profile.lacksFunctions) addHtml(notes, 'p', 'hint', 'The lightest functions are left out to keep the file small.');
	}

	/** Other columns than before also need other rows. @param {Column[]} columns @param {Column} sorted */
	showHead(columns, sorted) {
		const {head} = this, titles = columns.map(({title}) => title).join();
		if (titles !== this.titles) {
			this.titles = titles;
			this.body.replaceChildren();
			head.replaceChildren();
			for (const {title} of columns) addButton(addHtml(head, 'th', title.replace(' ', '-')), title, () => this.app.update({sort: title}), 'plain');
		}
		const order = ['function', 'module'].includes(sorted.title) ? 'ascending' : 'descending';
		for (const [index, column] of columns.entries()) {
			if (column === sorted) head.cells[index].setAttribute('aria-sort', order);
			else head.cells[index].removeAttribute('aria-sort');
		}
	}

	/** @param {Column[]} columns @param {number} index */
	addRow(columns, index) {
		const row = addHtml(this.body, 'tr');
		row.addEventListener('click', () => {
			const {name, module} = this.listed[index].frame;
			this.app.update({selected: [name, module]});
		});
		for (const {title} of columns) {
			const cell = addHtml(row, 'td', title.replace(' ', '-'));
			// The button is for the keyboard: its click reaches the row.
			if (title === 'function') addButton(cell, '', () => {}, 'plain');
		}
		return row;
	}

	/** @param {HTMLTableRowElement} row @param {Column[]} columns @param {Figures} figures */
	fillRow(row, columns, figures) {
		const {name, module} = figures.frame, selected = this.app.selectedFunction;
		row.classList.toggle('chosen', selected?.name === name && selected.module === module);
		row.title = name;
		for (const [index, {text, value, whole}] of columns.entries()) {
			const cell = row.cells[index];
			setText(cell.firstElementChild ?? cell, text(figures));
			if (whole !== undefined) cell.style.backgroundSize = `${Math.round(100 * Number(value(figures)) / (whole || 1))}% 70%`;
		}
	}
}
