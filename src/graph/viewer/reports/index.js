// Sorts and filters the table of a batch's index, which is whole without this script.
import {addButton, addHtml} from '../dom.js';

// A browser takes seconds to lay out ten thousand rows.
const ROWS_AT_ONCE = 500;
const NUMERIC_COLUMNS = ['State', 'Samples', 'CPU time'];
const naturalOrder = new Intl.Collator('en', {numeric: true}).compare;

/** @param {HTMLTableCellElement} cell */
const numberIn = (cell) => Number(cell.dataset.value ?? cell.textContent?.replaceAll(',', ''));

class CaptureTable {
	/** @param {HTMLTableElement} table @param {HTMLElement} controls */
	constructor(table, controls) {
		this.body = table.tBodies[0];
		this.headings = [...table.rows[0].cells];
		this.rows = [...this.body.rows].map((element) => ({
			element, words: [element.cells[0].title, ...[...element.cells].map((cell) => cell.textContent)].join('\n').toLowerCase(),
		}));
		this.limit = ROWS_AT_ONCE;
		/** The states that are shown; all if it is empty. @type {Set<string>} */
		this.states = new Set();

		for (const button of controls.querySelectorAll('button')) {
			button.disabled = false;
			button.setAttribute('aria-pressed', 'false');
			button.addEventListener('click', () => this.toggleState(button));
		}
		this.filter = addHtml(controls, 'input');
		this.filter.type = 'search';
		this.filter.placeholder = this.filter.ariaLabel = 'Filter by path, host, function…';
		this.filter.addEventListener('input', () => this.showFromStart());
		this.count = addHtml(controls, 'output', 'faint');
		this.more = addButton(document.body, 'Show more', () => this.showMore(), 'more');
		for (const heading of this.headings) {
			const label = heading.textContent ?? '';
			heading.textContent = '';
			addButton(heading, label, () => this.sortBy(heading, NUMERIC_COLUMNS.includes(label)));
		}
	}

	/** @param {HTMLButtonElement} button */
	toggleState(button) {
		if (!this.states.delete(button.className)) this.states.add(button.className);
		button.setAttribute('aria-pressed', String(this.states.has(button.className)));
		this.showFromStart();
	}

	/** Numbers start with the largest, and a second click reverses. @param {HTMLTableCellElement} heading @param {boolean} isNumeric */
	sortBy(heading, isNumeric) {
		const previous = heading.getAttribute('aria-sort'), descends = previous ? previous === 'ascending' : isNumeric;
		const sign = descends ? -1 : 1;
		const keyed = this.rows.map((row) => {
			const cell = row.element.cells[heading.cellIndex];
			return {row, text: cell.textContent ?? '', number: isNumeric ? numberIn(cell) : 0};
		});
		// Empty cells come last either way.
		keyed.sort((a, b) => Number(!a.text) - Number(!b.text) || sign * (isNumeric ? a.number - b.number : naturalOrder(a.text, b.text)));
		this.rows = keyed.map(({row}) => row);
		for (const other of this.headings) other.removeAttribute('aria-sort');
		heading.setAttribute('aria-sort', descends ? 'descending' : 'ascending');
		this.showFromStart();
	}

	showFromStart() {
		this.limit = ROWS_AT_ONCE;
		this.show();
	}

	showMore() {
		this.limit *= 2;
		this.show();
	}

	show() {
		const wanted = this.filter.value.toLowerCase().split(/\s+/);
		const matching = this.rows.filter(({element, words}) =>
			(!this.states.size || this.states.has(element.className)) && wanted.every((word) => words.includes(word)));
		const shown = document.createDocumentFragment();
		this.body.replaceChildren();
		for (const {element} of matching.slice(0, this.limit)) shown.append(element);
		this.body.append(shown);
		this.more.hidden = matching.length <= this.limit;
		const parts = [];
		if (matching.length < this.rows.length) parts.push(`${matching.length.toLocaleString('en')} of ${this.rows.length.toLocaleString('en')} match`);
		if (!this.more.hidden) parts.push(`the first ${this.limit.toLocaleString('en')} are shown`);
		this.count.textContent = parts.join('; ');
	}
}

document.documentElement.classList.add('loading');
document.addEventListener('DOMContentLoaded', () => {
	document.documentElement.classList.remove('loading');
	const table = document.querySelector('table'), controls = document.getElementById('controls');
	if (table && controls) new CaptureTable(table, controls).show();
});
