// The weight of each source line of a function.
import {moduleOfAllTiers} from '../jit_tier.js';
import {selfNodes} from '../self_weight.js';
import {isHiddenFrame, isListed, shownName} from '../shape.js';
import {amountsOf, selectionOf} from './selection.js';

/**
 * @typedef {object} LineShare
 * @property {string} file Empty for what has no line.
 * @property {number} line
 * @property {number} self
 * @property {number} total With what the line calls. A recursive stack counts once.
 * @property {string} [text]
 */

/** @typedef {import('./recording.js').Recording} Recording */
/** @typedef {import('../state.js').State} State */

const HIDDEN_CALL = {name: '', kind: 'marker', isCode: false};

/**
 * A comparison makes one function of frames with the same stable name, such as f and f.part.0.
 * @param {Recording} recording @param {import('../profile.js').Profile} comparison @returns {Recording}
 */
export function asCompared(recording, comparison) {
	const byName = new Map(comparison.frames.map((frame) => [frame.name, frame]));
	return {...recording, frames: recording.frames.map((frame, id) => byName.get(recording.stableNames[id]) ?? frame)};
}

/** By node of the stacks: the weight of those that end there, are selected and pass the focus. @param {Recording} recording @param {State} state */
function keptWeights(recording, state) {
	const {weight} = amountsOf(recording, selectionOf(recording, state), 'stack'), {parent, site, sites} = recording.stacks;
	if (!state.focus.length) return weight;
	const isFocus = recording.frames.map((frame) => isListed(state.focus, frame, state)), isKept = new Uint8Array(parent.length);
	for (let node = 1; node < parent.length; node++) isKept[node] = isFocus[sites[site[node]].frame] ? 1 : isKept[parent[node]];
	return weight.map((value, node) => value * isKept[node]);
}

/**
 * The lines by file and number, and the weight of which they are shares. There are none if the function has no known line.
 * @param {Recording} recording @param {State} state
 * @param {{name: string, module: string}} shown Short names and merged tiers make one function of several.
 */
export function linesOf(recording, state, shown) {
	const {frames, stacks: {parent, site, sites}} = recording, isHidden = frames.map((frame) => isHiddenFrame(frame, state));
	const isShown = frames.map((frame, id) => frame.isCode && !isHidden[id] &&
		(state.mergeTiers ? moduleOfAllTiers(frame) : frame.module) === shown.module && shownName(frame, state) === shown.name);
	/** @type {Map<string, LineShare>} */
	const shares = new Map();
	const shareOfSite = sites.map(({frame, file, line, text}) => {
		if (!isShown[frame]) return undefined;
		const key = `${line} ${file}`;
		if (!shares.has(key)) shares.set(key, {file, line, self: 0, total: 0, text});
		return shares.get(key);
	});
	if (![...shares.values()].some(({file}) => file)) return {lines: [], whole: 0};

	// The weight of a hidden frame is the self of the line that called it.
	const total = keptWeights(recording, state).slice(), self = new Float64Array(parent.length);
	const selves = selfNodes(parent, (node) => (isHidden[sites[site[node]].frame] ? HIDDEN_CALL : frames[sites[site[node]].frame]));
	for (let node = 1; node < parent.length; node++) self[selves[node]] += total[node];
	for (let node = parent.length - 1; node > 0; node--) total[parent[node]] += total[node];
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
	const lines = [...shares.values()].filter((share) => share.total).sort((a, b) => a.file.localeCompare(b.file) || a.line - b.line);
	return {lines, whole: total[0]};
}
