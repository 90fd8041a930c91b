// A profile's amounts on a reshaped tree, and the figures of its functions, which are those of analysis/ranking.c.
import {BEFORE, COMBINED, JOINED, OTHER, OTHER_SAMPLES, SAMPLES, SAMPLES_BEFORE, WAITING, WEIGHT} from './profile.js';
import {NO_ID} from './shape.js';

/** @typedef {{id: number, frame: import('./profile.js').Frame, self: number[], total: number[]}} Figures By column. */

/** @param {Float64Array} column @param {Int32Array} functions By node; NO_ID where it counts for none. @param {number} count */
function sumsByFunction(column, functions, count) {
	const sums = new Float64Array(count);
	for (let node = 1; node < column.length; node++) if (functions[node] !== NO_ID) sums[functions[node]] += column[node];
	return sums;
}

export class Graph {
	/** @param {import('./profile.js').Profile} profile @param {import('./shape.js').Shape} shape */
	constructor(profile, shape) {
		this.profile = profile;
		this.shape = shape;
		// Between selections of one recording a frame keeps its number, but may change its colour.
		this.frames = shape.isReshaped ? shape.frames : profile.frames;
		this.isDifferential = Boolean(profile.before);
		this.isPruned = profile.frames.some((frame) => frame.exact);
		/** The column that is not zero for anything that there is. */
		this.presence = profile.before ? COMBINED : WEIGHT;
		/** @type {Float64Array[]} */
		const own = this.own = [this.moved(profile.weight), this.moved(profile.samples)];
		if (profile.before) {
			own[BEFORE] = this.moved(profile.before.weight);
			own[SAMPLES_BEFORE] = this.moved(profile.before.samples);
			own[COMBINED] = own[WEIGHT].map((weight, node) => Math.max(weight, own[BEFORE][node]));
		}
		if (profile.other) {
			own[OTHER] = this.moved(profile.other.weight);
			own[OTHER_SAMPLES] = this.moved(profile.other.samples);
		}
		if (profile.joined) own[JOINED] = this.moved(profile.joined);
		if (profile.isWall) own[WAITING] = this.waiting(own[WEIGHT]);
		this.total = own.map((column) => this.addUp(column.slice()));
		/** @type {Map<number, Figures> | null} */
		this.knownFunctions = null;
	}

	/** The weights at a wait, and in the waker below it. @param {Float64Array} weights */
	waiting(weights) {
		const {parent, frame} = this.shape, isWait = new Uint8Array(parent.length);
		for (let node = 1; node < parent.length; node++) isWait[node] = isWait[parent[node]] || Number(this.frames[frame[node]].kind === 'wait');
		return weights.map((weight, node) => weight * isWait[node]);
	}

	/** From the profile's nodes to the shape's. @param {Float64Array} column */
	moved(column) {
		const {nodeOf, parent} = this.shape;
		if (!nodeOf) return column;
		const sums = new Float64Array(parent.length);
		for (let node = 0; node < column.length; node++) if (nodeOf[node] !== NO_ID) sums[nodeOf[node]] += column[node];
		return sums;
	}

	/** Adds each node's value to those of its callers. @param {Float64Array} column */
	addUp(column) {
		const {parent} = this.shape;
		for (let node = column.length - 1; node > 0; node--) column[parent[node]] += column[node];
		return column;
	}

	/** Whether the figures of functions lack the calls that the file leaves out. */
	get hasLowerBounds() {
		return this.isPruned && this.shape.isReshaped;
	}

	/** @param {number} id @returns {Figures} */
	noFigures(id) {
		const columns = this.isDifferential || this.profile.other ? SAMPLES_BEFORE + 1 : SAMPLES + 1;
		return {id, frame: this.frames[id], self: Array(columns).fill(0), total: Array(columns).fill(0)};
	}

	/** @param {Map<number, Figures>} all @param {number} id @param {number} node */
	creditTotal(all, id, node) {
		let figures = all.get(id);
		if (!figures) all.set(id, figures = this.noFigures(id));
		for (let column = 0; column < figures.total.length; column++) figures.total[column] += this.total[column][node];
	}

	/** A stack that only the other event has is not drawn, but counts in the ratio of a box that merges it. @param {number} node */
	isPresent(node) {
		if (this.profile.other && this.total[OTHER][node] > 0) return true;
		return this.total[this.presence][node] > 0 || this.total[SAMPLES][node] > 0;
	}

	/** By the number of the function. */
	get functions() {
		if (this.knownFunctions) return this.knownFunctions;
		const all = this.knownFunctions = /** @type {Map<number, Figures>} */ (new Map()), {shape, frames} = this;
		if (this.isPruned && !shape.isReshaped) {
			for (const [id, frame] of frames.entries())
				if (frame.isCode && frame.exact && shape.functionOf[id] === id) all.set(id, {id, frame, ...frame.exact});
			return all;
		}
		const columns = this.noFigures(0).self.map((_, column) => column);
		const selves = columns.map((column) => sumsByFunction(this.own[column], shape.selfOf, frames.length));
		const totals = columns.map((column) => sumsByFunction(this.total[column], shape.totalOf, frames.length));
		for (let id = 0; id < frames.length; id++) {
			if (!totals.some((sums) => sums[id] > 0)) continue;
			all.set(id, {id, frame: frames[id], self: selves.map((sums) => sums[id]), total: totals.map((sums) => sums[id])});
		}
		return all;
	}

	/** The outermost calls of a function, which do not overlap. @param {number} id */
	callsOf(id) {
		const {frame, functionOf, isOutermost} = this.shape, nodes = [];
		for (let node = 1; node < frame.length; node++)
			if (isOutermost[node] && functionOf[frame[node]] === id && this.isPresent(node)) nodes.push(node);
		return nodes;
	}

	/** What calls the functions of that name, at any depth of recursion, as `top --callers` lists it. @param {string} name */
	directCallers(name) {
		const {shape} = this, isSubject = this.frames.map((frame) => frame.name === name);
		/** @param {number} node */
		const callerOf = (node) => {
			const above = shape.parent[node];
			return above && isSubject[shape.frame[node]] && !isSubject[shape.frame[above]] ? shape.callerOf[shape.frame[above]] : NO_ID;
		};
		/** @type {Map<number, Figures>} */
		const all = new Map(), counts = shape.findOutermost(callerOf);
		for (let node = 1; node < counts.length; node++) if (counts[node] && this.isPresent(node)) this.creditTotal(all, callerOf(node), node);
		return [...all.values()].sort((a, b) => b.total[WEIGHT] - a.total[WEIGHT]);
	}
}
