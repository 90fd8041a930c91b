// The boxes of a drawing. Each merges some nodes of the tree, and is made only when it is looked at.
import {OTHER, plainFrame} from './profile.js';
import {NO_ID} from './shape.js';

/** @typedef {import('./graph.js').Graph} Graph */

const ROOT_FRAME = plainFrame('all', 'root', 0xc9ced6);

/** @param {string} a @param {string} b */
export const compareText = (a, b) => Number(a > b) - Number(a < b);

export class Box {
	/**
	 * @param {Graph} graph
	 * @param {Box | null} parent
	 * @param {number} frameId NO_ID for the root.
	 * @param {'callees' | 'callers' | 'leaves'} leadsTo What its children are. Under 'leaves' only self weight counts.
	 * @param {boolean} byWeight
	 */
	constructor(graph, parent, frameId, leadsTo, byWeight) {
		this.graph = graph;
		this.parent = parent;
		/** @type {number} */
		this.depth = parent ? parent.depth + 1 : 0;
		this.frameId = frameId;
		this.frame = frameId === NO_ID ? ROOT_FRAME : graph.frames[frameId];
		this.leadsTo = leadsTo;
		this.byWeight = byWeight;
		/** @type {number[]} */
		this.nodes = [];
		/** For each node, the one whose amount it carries. @type {number[]} */
		this.sources = [];
		/** Whether it stands for every call of its function, or for every stack. */
		this.isWhole = true;
		/** @type {Box[] | null} */
		this.madeChildren = null;
		/** @type {number[]} */
		this.sums = [];
	}

	/** @param {number} node @param {number} source */
	add(node, source) {
		this.nodes.push(node);
		this.sources.push(source);
		return this;
	}

	/** @returns {Box[]} */
	get children() {
		return this.madeChildren ??= this.findChildren();
	}

	findChildren() {
		const {graph, nodes, sources, leadsTo} = this, {shape} = graph;
		const keepsOrder = graph.profile.isChronological && leadsTo === 'callees' && this.top.frameId === NO_ID;
		/** @type {Map<number, Box>} */
		const boxes = new Map();
		/** @param {number} node @param {number} source */
		const place = (node, source) => {
			const key = keepsOrder ? node : shape.frame[node];
			let box = boxes.get(key);
			if (!box) boxes.set(key, box = new Box(graph, this, shape.frame[node], leadsTo, this.byWeight));
			box.add(node, source).isWhole = this.isWhole && this.frameId === NO_ID;
		};
		for (const [i, node] of nodes.entries()) {
			if (leadsTo === 'callees') {
				for (let child = shape.firstChild[node]; child; child = shape.nextSibling[child])
					if (graph.isPresent(child)) place(child, child);
			} else {
				const startsHere = this.frameId === NO_ID && graph.frames[shape.frame[node]]?.kind !== 'gap';
				const next = startsHere ? node : shape.parent[node];
				if (next) place(next, sources[i]);
			}
		}
		const column = graph.presence, children = [...boxes.values()].filter((box) => !graph.profile.other || box.total(column) > 0);
		if (keepsOrder) return children;
		return children.sort((a, b) => (this.byWeight ? b.total(column) - a.total(column) : 0) ||
			compareText(a.name, b.name) || compareText(a.frame.module, b.frame.module) || Number(a.frame.inlined) - Number(b.frame.inlined));
	}

	get name() {
		return this.frame.name;
	}

	/** @returns {Box} */
	get top() {
		return this.path()[0]?.parent ?? this;
	}

	/** What it is as wide as. @param {number} column */
	total(column) {
		const values = (this.leadsTo === 'leaves' ? this.graph.own : this.graph.total)[column];
		return this.sums[column] ??= this.sources.reduce((sum, node) => sum + values[node], 0);
	}

	/** The part of that in which the stacks go no further than where they were merged. @param {number} column */
	self(column) {
		const {own, shape, frames} = this.graph;
		let sum = 0;
		for (const node of this.sources) {
			sum += own[column][node];
			if (!this.graph.profile.isChronological || this.leadsTo === 'leaves') continue;
			for (let child = shape.firstChild[node]; child; child = shape.nextSibling[child])
				if (frames[shape.frame[child]].kind === 'gap') sum += own[column][child];
		}
		return sum;
	}

	/** From the root's child down to this box. */
	path() {
		const boxes = [];
		for (let box = /** @type {Box} */ (this); box.parent; box = box.parent) boxes.push(box);
		return boxes.reverse();
	}
}

/** @param {Graph} graph @param {boolean} byWeight */
export const topDownRoot = (graph, byWeight) => new Box(graph, null, NO_ID, 'callees', byWeight).add(0, 0);

/** Marks the nodes of the stacks that pass through a top-down box. @param {Box} scope */
export function nodesWithin(scope) {
	const {parent} = scope.graph.shape, marks = new Uint8Array(parent.length);
	for (const node of scope.nodes) marks[node] = 1;
	for (let node = 1; node < parent.length; node++) marks[node] |= marks[parent[node]];
	return marks;
}

/** The stacks within a top-down box, merged from their leaves. @param {Box} scope */
export function bottomUpRoot(scope) {
	const {graph} = scope, root = new Box(graph, null, NO_ID, 'leaves', scope.byWeight), isWithin = nodesWithin(scope);
	const weights = graph.own[graph.presence], others = graph.profile.other ? graph.own[OTHER] : weights;
	for (let node = 0; node < weights.length; node++) if ((weights[node] || others[node]) && isWithin[node]) root.add(node, node);
	root.isWhole = !scope.parent;
	return root;
}

/**
 * All calls of a function in one box.
 * @param {Box} scope A top-down box, outside which no stack counts.
 * @param {number} frameId
 * @param {'callers' | 'callees'} leadsTo
 * @param {Box | null} parent
 */
export function functionBox(scope, frameId, leadsTo, parent) {
	const {graph} = scope, box = new Box(graph, parent, frameId, leadsTo, parent ? scope.byWeight : true), isWithin = nodesWithin(scope);
	const id = graph.shape.functionOf[frameId];
	// If the function is above the scope, every stack of the scope has it.
	const above = scope.path().find((outer) => graph.shape.functionOf[outer.frameId] === id);
	if (above) box.add(above.nodes[0], scope.nodes[0]);
	else for (const node of graph.callsOf(id)) if (isWithin[node]) box.add(node, node);
	box.isWhole = !scope.parent;
	return box;
}

/** A box's name, and where its siblings share that, its module and its place among those that share both. @param {Box} box */
export function stepTo(box) {
	const namesakes = box.parent?.children.filter((other) => other.name === box.name) ?? [];
	if (namesakes.length < 2) return box.name;
	return [box.name, box.frame.module, namesakes.filter((other) => other.frame.module === box.frame.module).indexOf(box)].join('\t');
}

/** @param {Box} box @param {string} step @returns {Box | undefined} */
export function takeStep(box, step) {
	const [name, module, place = 0] = step.split('\t');
	return box.children.filter((child) => child.name === name && (module ?? child.frame.module) === child.frame.module)[Number(place)];
}

/** Goes as far as the steps lead. @param {Box} box @param {string[]} steps @returns {{box: Box, missing?: string}} */
export function followSteps(box, steps) {
	for (const step of steps) {
		const next = takeStep(box, step);
		if (!next) return {box, missing: step.split('\t')[0]};
		box = next;
	}
	return {box};
}
