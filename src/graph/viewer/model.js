// The viewer's data. After inflating it is: a line of JSON (Facts); the frames' names, one to a
// line; then varints. For each frame: module, look, colour. For each node, depth first: frame,
// number of children, own weight and samples; a colour if nodes have their own; and in a
// differential the weight and samples before, and the verdicts on its total and self.

/**
 * @typedef {object} Facts
 * @property {string} title
 * @property {string[]} lines
 * @property {string} health
 * @property {boolean} isHealthy
 * @property {[string, number][]} legend
 * @property {string} howToRead
 * @property {string[]} looks
 * @property {string[]} modules
 * @property {number} nameBytes
 * @property {number} frameCount
 * @property {number} nodeCount
 * @property {number} unit What a stored weight is to be multiplied by.
 * @property {string | null} noun Null for nanoseconds.
 * @property {boolean} countsSamples
 * @property {boolean} weighsSamples
 * @property {number} fewSamples
 * @property {boolean} hasNodeColors
 * @property {boolean} canReverse
 * @property {boolean} reverse
 * @property {boolean} growsUp
 * @property {number} rowHeight
 * @property {number} fontSize
 * @property {number} rootColor
 * @property {number} thinColor
 * @property {number} neutralColor
 * @property {{scale: number, judgesNoise: boolean}} [diff]
 */
/** @typedef {{name: string, module: string, look: string, color: number}} Frame */

const ROOT_FRAME = 0, OWN_TIME = 1, OMITTED = 2;
// What is measured of each node. Only a differential has the last three.
const WEIGHT = 0, SAMPLES = 1, BEFORE = 2, SAMPLES_BEFORE = 3, COMBINED = 4;

class Model {
	/** @param {Uint8Array} bytes */
	constructor(bytes) {
		const decoder = new TextDecoder();
		let at = bytes.indexOf(10) + 1;
		/** @type {Facts} */
		const facts = this.facts = JSON.parse(decoder.decode(bytes.subarray(0, at)));
		const names = decoder.decode(bytes.subarray(at, at += facts.nameBytes)).split('\n');
		const next = () => {
			let value = 0;
			for (let unit = 1; ; unit *= 128) {
				const byte = bytes[at++];
				value += (byte & 127) * unit;
				if (!(byte & 128)) return value;
			}
		};
		/** @type {Frame[]} */
		this.frames = [
			{name: 'all', module: '', look: '', color: facts.rootColor},
			{name: '', module: '', look: '', color: 0},
			{name: '[left out to keep the file small]', module: '', look: '', color: facts.thinColor},
		];
		for (let i = 0; this.frames.length < facts.frameCount; i++) {
			const module = facts.modules[next()], look = facts.looks[next()];
			this.frames.push({name: names[i], module, look, color: next()});
		}

		const count = facts.nodeCount, columns = facts.diff ? 5 : 2;
		this.frameOf = new Uint32Array(count);
		this.parentOf = new Uint32Array(count);
		/** The node after the last that is below each. */
		this.endOf = new Uint32Array(count);
		this.colorOf = new Uint32Array(facts.hasNodeColors ? count : 0);
		this.verdictsOf = new Uint8Array(facts.diff ? count : 0);
		this.own = Array.from({length: columns}, () => new Float64Array(count));
		this.readNodes(next);
		this.total = this.own.map((column) => this.addUp(column.slice()));
	}

	/** @param {() => number} next */
	readNodes(next) {
		const {facts, own} = this;
		const childrenLeft = new Uint32Array(facts.nodeCount);
		for (let node = 0, parent = 0; node < facts.nodeCount; node++) {
			while (parent && !childrenLeft[parent]) parent = this.parentOf[parent];
			childrenLeft[parent]--;
			this.parentOf[node] = parent;
			this.frameOf[node] = next();
			childrenLeft[node] = next();
			own[WEIGHT][node] = next();
			own[SAMPLES][node] = next();
			if (facts.hasNodeColors) this.colorOf[node] = next();
			if (facts.diff) {
				own[BEFORE][node] = next() * facts.diff.scale;
				own[SAMPLES_BEFORE][node] = next();
				own[COMBINED][node] = Math.max(own[WEIGHT][node], own[BEFORE][node]);
				this.verdictsOf[node] = next();
			}
			parent = node;
		}
		for (let node = facts.nodeCount - 1; node >= 0; node--) {
			this.endOf[node] ||= node + 1;
			this.endOf[this.parentOf[node]] ||= this.endOf[node];
		}
	}

	/**
	 * Adds each node's value to those of its callers.
	 * @param {Float64Array} column
	 */
	addUp(column) {
		for (let node = column.length - 1; node > 0; node--) column[this.parentOf[node]] += column[node];
		return column;
	}

	/** @param {string} base64 */
	static async unpack(base64) {
		const text = atob(base64), packed = new Uint8Array(text.length);
		for (let i = 0; i < text.length; i++) packed[i] = text.charCodeAt(i);
		const stream = /** @type {ReadableStream} */ (new Response(packed).body).pipeThrough(new DecompressionStream('deflate'));
		return new Model(new Uint8Array(await new Response(stream).arrayBuffer()));
	}
}

/** Which frames a pattern matches, and what that comes to. */
class Search {
	/**
	 * @param {Model} model
	 * @param {RegExp} pattern
	 * @param {number} column
	 */
	constructor(model, pattern, column) {
		const {frameOf, parentOf} = model, count = frameOf.length;
		this.column = column;
		this.frames = model.frames.map((frame, i) => i > OMITTED && pattern.test(frame.name));
		/** The weight at or below each node that is in a match. Nested matches count once. */
		this.below = new Float64Array(count);
		for (let node = count - 1; node > 0; node--) {
			if (this.frames[frameOf[node]]) this.below[node] = model.total[column][node];
			this.below[parentOf[node]] += this.below[node];
		}
		/** Whether each node or one of its callers matches. */
		this.above = new Uint8Array(count);
		for (let node = 1; node < count; node++)
			this.above[node] = this.frames[frameOf[node]] ? 1 : this.above[parentOf[node]];
	}
}

/** A frame in one of the two views. Boxes are made only when they are looked at. */
class Box {
	/**
	 * @param {Model} model
	 * @param {Box | null} parent
	 * @param {number} frame
	 * @param {number} node In the top-down view; else -1.
	 * @param {number[]} stacks In the bottom-up view: for each stack, its last node and the one here.
	 */
	constructor(model, parent, frame, node, stacks) {
		this.model = model;
		this.parent = parent;
		/** @type {number} */
		this.depth = parent ? parent.depth + 1 : 0;
		this.frame = frame;
		this.node = node;
		this.stacks = stacks;
		/** @type {Box[] | null} */
		this.madeChildren = null;
		/** @type {number[]} */
		this.sums = [];
	}

	/**
	 * @param {Model} model
	 * @param {boolean} bottomUp
	 */
	static root(model, bottomUp) {
		/** @type {number[]} */
		const stacks = [];
		const weights = model.own[model.facts.diff ? COMBINED : WEIGHT];
		for (let node = 1; bottomUp && node < weights.length; node++) if (weights[node]) stacks.push(node, node);
		return new Box(model, null, ROOT_FRAME, bottomUp ? -1 : 0, stacks);
	}

	/** @returns {Box[]} */
	get children() {
		return this.madeChildren ??= this.node < 0 ? this.findCallers() : this.findCallees();
	}

	findCallees() {
		const {model} = this, boxes = [];
		for (let node = this.node + 1; node < model.endOf[this.node]; node = model.endOf[node])
			boxes.push(new Box(model, this, model.frameOf[node], node, []));
		return boxes;
	}

	findCallers() {
		const {model, stacks} = this;
		/** @type {Map<number, Box>} */
		const boxes = new Map();
		for (let i = 0; i < stacks.length; i += 2) {
			const node = this.parent ? model.parentOf[stacks[i + 1]] : stacks[i + 1];
			if (!node) continue;
			const frame = model.frameOf[node];
			const box = boxes.get(frame) ?? new Box(model, this, frame, -1, []);
			box.stacks.push(stacks[i], node);
			boxes.set(frame, box);
		}
		return [...boxes.values()].sort((a, b) => a.name < b.name ? -1 : a.name > b.name ? 1 : a.frame - b.frame);
	}

	get name() {
		return this.model.frames[this.frame].name;
	}

	/** @param {number} column */
	total(column) {
		if (this.node >= 0) return this.model.total[column][this.node];
		return this.sums[column] ??= this.sumOfStacks(column, () => true);
	}

	/**
	 * The weight of the stacks that it ends.
	 * @param {number} column
	 */
	self(column) {
		if (this.node < 0) return this.depth === 1 ? this.total(column) : 0;
		return this.children.reduce((sum, child) => sum + (child.frame === OWN_TIME ? child.total(column) : 0),
			this.model.own[column][this.node]);
	}

	/** @param {Search} search */
	matched(search) {
		return this.node >= 0 ? search.below[this.node] : this.sumOfStacks(search.column, (node) => search.above[node] > 0);
	}

	/**
	 * @param {number} column
	 * @param {(node: number) => boolean} counts
	 */
	sumOfStacks(column, counts) {
		let sum = 0;
		for (let i = 0; i < this.stacks.length; i += 2)
			if (counts(this.stacks[i + 1])) sum += this.model.own[column][this.stacks[i]];
		return sum;
	}

	/** From the root's child down to this box. */
	path() {
		const boxes = [];
		for (let box = /** @type {Box} */ (this); box.parent; box = box.parent) boxes.push(box);
		return boxes.reverse();
	}
}
