// What the user has chosen, and its form in a URL. Functions are kept by name, so that a link holds for a graph drawn anew.

/**
 * @typedef {object} State
 * @property {string[]} zoom The steps from the root to the box that fills the width.
 * @property {string[]} upZoom The same in the bottom-up view, which shows the stacks within `zoom`.
 * @property {string[]} run The first and last of that box's children that are shown, or none for all.
 * @property {string[]} selected A function's name and module, or none.
 * @property {string} search
 * @property {boolean} bottomUp
 * @property {boolean} growsUp
 * @property {boolean} byWeight
 * @property {string} widths Of a differential: 'combined', 'before' or 'after'.
 * @property {boolean} panel
 * @property {string} sort The table's column.
 * @property {string[]} focus
 * @property {string[]} hide
 * @property {string[]} hideModule
 * @property {string[]} hideKind
 * @property {boolean} collapse
 * @property {boolean} shortNames
 * @property {boolean} mergeTiers
 * @property {string | null} event This and the rest are the HTML page's.
 * @property {[number, number] | null} time
 * @property {number[] | null} threads
 * @property {'rest' | [number, number] | null} compare
 * @property {boolean} chart
 * @property {[number, number] | null} visible The time that the lanes show.
 * @property {string} timeView 'threads', 'processes', 'sum' or 'heat'.
 */

/** @type {State} */
export const INITIAL_STATE = {
	zoom: [], upZoom: [], run: [], selected: [], search: '', bottomUp: false, growsUp: false, byWeight: false,
	widths: 'combined', panel: false, sort: 'self',
	focus: [], hide: [], hideModule: [], hideKind: [], collapse: false, shortNames: false, mergeTiers: false,
	event: null, time: null, threads: null, compare: null, chart: false, visible: null, timeView: 'threads',
};

/** @param {unknown} value @param {string} type */
const isListOf = (value, type) => Array.isArray(value) && value.every((item) => typeof item === type);
/** @param {any} value */
const isTimeRange = (value) => isListOf(value, 'number') && value.length === 2 && value[0] <= value[1];

/** @param {string} key @param {unknown} value @param {unknown} initial */
function fitsKey(key, value, initial) {
	switch (key) {
	case 'event': return value === null || typeof value === 'string';
	case 'visible':
	case 'time': return value === null || isTimeRange(value);
	case 'threads': return value === null || isListOf(value, 'number');
	case 'compare': return value === null || value === 'rest' || isTimeRange(value);
	default: return Array.isArray(initial) ? isListOf(value, 'string') : typeof value === typeof initial;
	}
}

/** Only what differs from the initial state. @param {Record<string, unknown>} state @param {Record<string, unknown>} initial */
export function stateToHash(state, initial) {
	const fields = new URLSearchParams();
	for (const key in initial) {
		const json = JSON.stringify(state[key]);
		if (json !== JSON.stringify(initial[key])) fields.set(key, typeof initial[key] === 'string' ? String(state[key]) : json);
	}
	return `#${fields}`;
}

/** @param {string} hash @param {State} initial */
export function stateFromHash(hash, initial) {
	/** @type {Record<string, unknown>} */
	const state = {...initial};
	let isWhole = true;
	for (const [key, text] of new URLSearchParams(hash.slice(1))) {
		let value;
		try {
			value = typeof state[key] === 'string' && key !== 'event' && key !== 'compare' ? text : JSON.parse(text);
		} catch (error) {
			if (!(error instanceof SyntaxError)) throw error;
		}
		if (Object.hasOwn(initial, key) && fitsKey(key, value, state[key])) state[key] = value;
		else isWhole = false;
	}
	return {state: /** @type {State} */ (state), isWhole};
}
