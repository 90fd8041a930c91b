// The lines of the selected function, with their shares of the selection.
import {addHtml} from '../dom.js';
import {reshapingOf} from '../shape.js';
import {percentOf} from '../wording.js';
import {LastResult} from './canvas.js';
import {asCompared, linesOf} from './line_shares.js';

/** @typedef {import('./line_shares.js').LineShare} SourceLine */

const MOST_LINES_SHOWN = 500;

/** The heaviest lines by file, the heaviest file first and each in the order of its text. @param {SourceLine[]} lines @param {number} most */
function linesByFile(lines, most) {
	/** @type {Map<string, SourceLine[]>} */
	const files = new Map();
	for (const line of [...lines].sort((a, b) => b.total - a.total).slice(0, most)) files.set(line.file, [...files.get(line.file) ?? [], line]);
	for (const each of files.values()) each.sort((a, b) => a.line - b.line);
	return files;
}

/** @param {HTMLElement} parent @param {SourceLine[]} lines @param {number} whole */
function addLineTable(parent, lines, whole) {
	const table = addHtml(parent, 'table'), head = addHtml(table, 'tr');
	const heaviest = lines.reduce((most, line) => Math.max(most, line.total), 0);
	for (const label of ['Self', 'Total', 'Line', '']) addHtml(head, 'th', '', label);
	for (const [file, inFile] of linesByFile(lines, MOST_LINES_SHOWN)) {
		addHtml(addHtml(table, 'tr'), 'th', 'file', file || 'Without a known line').colSpan = 4;
		for (const {line, self, total, text} of inFile) {
			const row = addHtml(table, 'tr', total === heaviest ? 'line heaviest' : 'line');
			for (const weight of [self, total]) addHtml(row, 'td', '', weight ? percentOf(weight, whole) : '');
			addHtml(row, 'td', '', line ? String(line) : '?');
			addHtml(row, 'td', 'source', text?.replace(/^\s+/, '') ?? '').style.backgroundSize = `${100 * total / heaviest}% 100%`;
		}
	}
	if (lines.length > MOST_LINES_SHOWN) addHtml(parent, 'p', 'hint', `${lines.length - MOST_LINES_SHOWN} lighter lines are not listed.`);
}

/** @param {import('../app.js').App} app @param {import('./recording.js').Recording} recording */
export function mountLines(app, recording) {
	const panel = addHtml(app.slots.panel, 'section', 'lines'), last = new LastResult();

	function fill() {
		const selected = app.selectedFunction;
		panel.replaceChildren();
		if (!selected) return;
		const {state} = app, {lines, whole} = linesOf(app.profile.before ? asCompared(recording, app.profile) : recording, state, selected);
		if (!lines.some((line) => line.file)) {
			addHtml(panel, 'p', 'hint', 'No lines of this function are known in the selection.');
			return;
		}
		addHtml(panel, 'h3', '', state.compare ? 'Lines in the range' : 'Lines');
		const list = addHtml(panel, 'div', 'line-list');
		addLineTable(list, lines, whole);
		const heaviest = /** @type {HTMLElement} */ (list.querySelector('.heaviest'));
		list.scrollTop = heaviest.offsetTop - list.clientHeight / 2;
		if (state.collapse) addHtml(panel, 'p', 'hint', 'Here recursion is not collapsed: each call counts at its own line.');
		if (!lines.some((line) => line.text)) addHtml(panel, 'p', 'hint', 'The page has no text for these lines; --source puts in what it finds.');
	}

	let timer = 0;
	app.onChange((state) => {
		const refresh = () => last.get([state.selected, state.event, state.time, state.threads, state.compare, reshapingOf(state)], fill);
		// They take a pass over the samples, which can wait for a pause in a drag.
		clearTimeout(timer);
		if (state.panel) timer = setTimeout(refresh, app.isInGesture ? 150 : 0);
	});
}
