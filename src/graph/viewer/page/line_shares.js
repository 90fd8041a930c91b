// The weight of each source line of a function.
import {amountsOf} from './selection.js';

/**
 * @typedef {object} LineShare
 * @property {string} file Empty for what has no line.
 * @property {number} line
 * @property {number} self
 * @property {number} total With what the line calls. A recursive stack counts once.
 * @property {string} [text]
 */

/**
 * By file and line. Empty if the function has no known line.
 * @param {import('./recording.js').Recording} recording @param {import('./selection.js').Selection} selection
 * @param {string} name @param {string} module
 */
export function linesOf(recording, selection, name, module) {
	const {frames, stacks: {parent, site, sites}} = recording;
	/** @type {Map<string, LineShare>} */
	const shares = new Map();
	const shareOfSite = sites.map(({frame, file, line, text}) => {
		if (frames[frame].name !== name || frames[frame].module !== module || !frames[frame].isCode) return undefined;
		const key = `${line} ${file}`;
		if (!shares.has(key)) shares.set(key, {file, line, self: 0, total: 0, text});
		return shares.get(key);
	});
	if (![...shares.values()].some(({file}) => file)) return [];

	// The reason for a wait, or a field's value, is not a call, so its weight is the self of the code above it.
	const self = amountsOf(recording, selection, 'stack').weight, total = self.slice();
	for (let node = parent.length - 1; node > 0; node--) {
		total[parent[node]] += total[node];
		if (!frames[sites[site[node]].frame].isCode) self[parent[node]] += self[node];
	}
	// By node: the nearest that is the function's, of itself and its callers.
	const nearest = new Uint32Array(parent.length);
	for (let node = 1; node < parent.length; node++) {
		const share = shareOfSite[site[node]];
		let caller = nearest[parent[node]];
		nearest[node] = share ? node : caller;
		if (!share) continue;
		while (caller && shareOfSite[site[caller]] !== share) caller = nearest[parent[caller]];
		share.self += self[node];
		if (!caller) share.total += total[node];
	}
	return [...shares.values()].filter((share) => share.total).sort((a, b) => a.file.localeCompare(b.file) || a.line - b.line);
}
