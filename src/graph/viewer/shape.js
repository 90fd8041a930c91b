// The tree of stacks after reshaping, which must come out as view/edits.c and view/stack_filter.c make it.
// It holds no weights, so that it serves every selection of one recording.
import {moduleOfAllTiers, withoutTier} from './jit_tier.js';
import {shortName} from './names.js';
import {plainFrame} from './profile.js';
import {selfNodes} from './self_weight.js';

/** @typedef {import('./profile.js').Frame} Frame */
/** @typedef {import('./profile.js').Profile} Profile */
/** @typedef {import('./state.js').State} State */

export const NO_ID = -1;
const MARKER_COLOR = 0xe8735a;

/** @type {Record<string, (frame: Frame) => boolean>} */
export const HIDDEN_KINDS = {
	kernel: (frame) => frame.kind === 'kernel',
	library: (frame) => frame.isLibrary,
	inlined: (frame) => frame.inlined,
	jit: (frame) => frame.kind === 'jit',
};

/** The part of the state that reshapes. @param {State} state */
export const reshapingOf = ({focus, hide, hideModule, hideKind, collapse, shortNames, mergeTiers}) =>
	({focus, hide, hideModule, hideKind, collapse, shortNames, mergeTiers});

/** @param {Pick<Frame, 'name' | 'isCode'>} frame @param {State} state */
export function shownName({name, isCode}, state) {
	if (isCode && state.mergeTiers) name = withoutTier(name);
	return isCode && state.shortNames ? shortName(name) : name;
}

/** Whether a list has its name, either as given or as shown. @param {string[]} names @param {Frame} frame @param {State} state */
export const isListed = (names, frame, state) => names.length > 0 && (names.includes(frame.name) || names.includes(shownName(frame, state)));

/** @param {Frame} frame @param {State} state */
export function isHiddenFrame(frame, state) {
	return isListed(state.hide, frame, state) || (frame.module !== '' && state.hideModule.includes(frame.module)) ||
		Object.entries(HIDDEN_KINDS).some(([kind, isOfKind]) => state.hideKind.includes(kind) && isOfKind(frame));
}

/** For each frame, the first with the same key. @param {Frame[]} frames @param {(frame: Frame) => string} keyOf */
function firstOfEach(frames, keyOf) {
	const firsts = new Map(), ids = new Int32Array(frames.length);
	for (let id = 0; id < frames.length; id++) {
		const key = keyOf(frames[id]);
		ids[id] = firsts.get(key) ?? id;
		if (ids[id] === id) firsts.set(key, id);
	}
	return ids;
}

export class Shape {
	/** @param {Profile} profile @param {State} state */
	constructor(profile, state) {
		const reshaping = reshapingOf(state);
		this.key = JSON.stringify(reshaping);
		this.source = profile;
		this.isReshaped = Object.values(reshaping).some((value) => Array.isArray(value) ? value.length : value);
		this.frames = profile.frames;
		this.parent = profile.parent;
		this.frame = profile.frame;
		/** The node that takes each of the profile's nodes' own amounts, or NO_ID. @type {Int32Array | null} */
		this.nodeOf = null;
		if (this.isReshaped) this.rebuild(profile, state);

		const count = this.parent.length;
		// Children are linked in the order of their numbers; 0 ends a list.
		this.firstChild = new Uint32Array(count);
		this.nextSibling = new Uint32Array(count);
		for (let node = count - 1; node > 0; node--) {
			this.nextSibling[node] = this.firstChild[this.parent[node]];
			this.firstChild[this.parent[node]] = node;
		}
		/** A function is a name in a module, and is numbered as its first frame. */
		this.functionOf = firstOfEach(this.frames, (frame) => `${frame.isCode}\n${frame.name}\n${frame.module}`);
		/** As a caller, a thread is one with the first frame of folded text that has its name. */
		this.callerOf = firstOfEach(this.frames, (frame) => `${frame.name}\n${frame.module}`);
		/** Whether each node is not called from within its own function. Only these count for its total. */
		this.isOutermost = this.findOutermost((node) => this.functionOf[this.frame[node]]);
		/** The function whose self weight each node's own weight is, or NO_ID. */
		this.owner = new Int32Array(count).fill(NO_ID);
		const selves = selfNodes(this.parent, (node) => this.frames[this.frame[node]], profile.isReversed);
		for (let node = 1; node < count; node++) if (selves[node]) this.owner[node] = this.functionOf[this.frame[selves[node]]];
		/** The functions to whose self and total each node's amounts are added, or NO_ID. */
		this.selfOf = this.owner.slice();
		this.totalOf = new Int32Array(count).fill(NO_ID);
		for (let node = 1; node < count; node++) {
			const {isCode, kind} = this.frames[this.frame[node]];
			if (kind === 'omitted') this.selfOf[node] = NO_ID;
			if (isCode && this.isOutermost[node]) this.totalOf[node] = this.functionOf[this.frame[node]];
		}
	}

	/** @param {Profile} profile @param {State} state */
	fits(profile, state) {
		// A reshaped tree has copies of the frames, whose colours may have changed.
		if (this.isReshaped && profile.frames !== this.source.frames) return false;
		return profile.parent === this.source.parent && JSON.stringify(reshapingOf(state)) === this.key;
	}

	/** @param {Profile} profile @param {State} state */
	rebuild(profile, state) {
		const frames = this.frames = profile.frames.map((frame) =>
			({...frame, name: shownName(frame, state), module: state.mergeTiers ? moduleOfAllTiers(frame) : frame.module}));
		const hiddenMarker = frames.push(plainFrame('[hidden]', 'marker', MARKER_COLOR)) - 1;
		const gap = frames.push(plainFrame('', 'gap', 0)) - 1;
		const merged = firstOfEach(frames, (frame) => [frame.name, frame.module, frame.kind, frame.inlined].join('\n'));
		const isHidden = profile.frames.map((frame) => isHiddenFrame(frame, state));
		const isFocus = profile.frames.map((frame) => isListed(state.focus, frame, state));
		const parents = [0], items = [0], children = new Map();
		/** @param {number} parent @param {number} item */
		const childOf = (parent, item) => {
			// In the order of time, only the latest child can be continued.
			const key = profile.isChronological ? parent : parent * frames.length + item, found = children.get(key);
			if (found && items[found] === item) return found;
			children.set(key, parents.push(parent) - 1);
			return items.push(item) - 1;
		};
		const count = profile.parent.length, places = new Uint32Array(count), isKept = new Uint8Array(count);
		const nodeOf = this.nodeOf = new Int32Array(count).fill(NO_ID);
		if (!state.focus.length) {
			isKept[0] = 1;
			nodeOf[0] = 0;
		}
		for (let node = 1; node < count; node++) {
			const item = profile.frame[node], above = places[profile.parent[node]], caller = frames[items[above]];
			const isRepeat = state.collapse && above > 0 && caller.isCode && frames[item].isCode && caller.name === frames[item].name;
			const isDropped = isHidden[item] || isRepeat;
			places[node] = isDropped ? above : childOf(above, merged[item]);
			isKept[node] = isFocus[item] ? 1 : isKept[profile.parent[node]];
			if (!isKept[node]) continue;
			if (!places[node]) nodeOf[node] = childOf(0, merged[hiddenMarker]);
			else if (isDropped && profile.isChronological && profile.weight[node]) nodeOf[node] = childOf(above, merged[gap]);
			else nodeOf[node] = places[node];
		}
		this.parent = Uint32Array.from(parents);
		this.frame = Uint32Array.from(items);
	}

	/** Marks the nodes whose key no node above them has. @param {(node: number) => number} keyOf A frame's number, or NO_ID. */
	findOutermost(keyOf) {
		const marks = new Uint8Array(this.parent.length), onPath = new Uint32Array(this.frames.length);
		for (let node = this.firstChild[0]; node;) {
			const key = keyOf(node);
			if (key !== NO_ID && !onPath[key]++) marks[node] = 1;
			let next = this.firstChild[node];
			for (; !next && node; node = this.parent[node]) {
				const left = keyOf(node);
				if (left !== NO_ID) onPath[left]--;
				next = this.nextSibling[node];
			}
			node = next;
		}
		return marks;
	}

	/** @param {string} name @param {string} module */
	findFunction(name, module) {
		const isNamed = (/** @type {Frame} */ frame) => frame.name === name && frame.module === module;
		const code = this.frames.findIndex((frame) => frame.isCode && isNamed(frame));
		return code === NO_ID ? this.frames.findIndex(isNamed) : code;
	}
}
