// Which frames a search matches, and what that comes to.

/** @typedef {import('./profile.js').Frame} Frame */

/**
 * Text that is part of a name, or that is no regular expression, is taken as it is. So is a name in brackets.
 * Case matters only once the text has a capital letter.
 * @param {string} text
 * @param {Frame[]} frames
 * @returns {(frame: Frame) => boolean}
 */
export function matcherFor(text, frames) {
	const ignoresCase = !/[A-Z]/.test(text.replace(/\\./g, '')), wanted = ignoresCase ? text.toLowerCase() : text;
	/** @param {Frame} frame */
	const isReal = (frame) => frame.kind !== 'omitted' && frame.kind !== 'gap';
	/** @param {Frame} frame */
	const contains = (frame) => isReal(frame) && (ignoresCase ? frame.name.toLowerCase() : frame.name).includes(wanted);
	if (/^\[[^\]]*\]$/.test(text) || frames.some(contains)) return contains;
	try {
		const pattern = new RegExp(text, ignoresCase ? 'i' : '');
		return (frame) => isReal(frame) && pattern.test(frame.name);
	} catch (error) {
		if (!(error instanceof SyntaxError)) throw error;
		return contains;
	}
}

export class Search {
	/** @param {import('./graph.js').Graph} graph @param {(frame: Frame) => boolean} matches */
	constructor(graph, matches) {
		const {frame, parent} = graph.shape, count = frame.length;
		this.graph = graph;
		this.frames = graph.frames.map(matches);
		/** Whether each node or one of its callers matches. */
		this.atOrAbove = new Uint8Array(count);
		/** Whether it or one of its callees does. */
		this.atOrBelow = new Uint8Array(count);
		for (let node = 1; node < count; node++) this.atOrAbove[node] = this.frames[frame[node]] ? 1 : this.atOrAbove[parent[node]];
		for (let node = count - 1; node > 0; node--)
			if (graph.isPresent(node) && (this.frames[frame[node]] || this.atOrBelow[node])) this.atOrBelow[node] = this.atOrBelow[parent[node]] = 1;
		/** @type {Float64Array[]} */
		this.totals = [];
	}

	/** For each node, the weight of its stacks that have a match anywhere. @param {number} column */
	totalsOf(column) {
		return this.totals[column] ??= this.graph.addUp(this.graph.own[column].map((value, node) => value * this.atOrAbove[node]));
	}

	/** @param {import('./box.js').Box} box @param {number} column */
	weightIn(box, column) {
		if (box.leadsTo === 'leaves') return box.sources.reduce((sum, node) => sum + this.graph.own[column][node] * this.atOrAbove[node], 0);
		return box.sources.reduce((sum, node) => sum + this.totalsOf(column)[node], 0);
	}

	/** Whether it or a box beyond it matches. @param {import('./box.js').Box} box */
	leadsToMatch(box) {
		const marks = box.leadsTo === 'callees' ? this.atOrBelow : this.atOrAbove;
		return box.nodes.some((node) => marks[node]);
	}

	/** Where calls are left out of the tree, the figures of the matching functions give a better bound. @param {number} column */
	weightInAll(column) {
		const {graph} = this, inTree = this.totalsOf(column)[0];
		if (!graph.isPruned) return {weight: inTree, isExact: true};
		const found = [...graph.functions.values()].filter(({id}) => this.frames[id]);
		const selves = found.reduce((sum, {self}) => sum + self[column], 0);
		const weight = found.reduce((most, {total}) => Math.max(most, total[column]), Math.max(inTree, selves));
		const atMost = found.reduce((sum, {total}) => sum + total[column], 0);
		return {weight, isExact: weight === atMost && !graph.hasLowerBounds && !graph.profile.lacksFunctions};
	}

	/** The matches that are within no other, heaviest first. */
	outermostMatches() {
		const {graph} = this, totals = graph.total[graph.presence], nodes = [];
		for (let node = 1; node < totals.length; node++)
			if (this.atOrAbove[node] && !this.atOrAbove[graph.shape.parent[node]] && totals[node]) nodes.push(node);
		return nodes.sort((a, b) => totals[b] - totals[a]);
	}
}
