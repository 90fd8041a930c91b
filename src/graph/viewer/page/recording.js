// Reads what graph/page_data.c wrote: the stacks of all events, and their samples in time order.

/** @typedef {import('../profile.js').Frame} Frame */
/** @typedef {Uint8Array | Float64Array} CompactColumn */
/**
 * Each row is one sample or, past the page's size limit, those of one stack and thread in one step.
 * @typedef {object} Columns
 * @property {Float64Array} time When its step starts, in nanoseconds from the start of the recording.
 * @property {Uint32Array} node
 * @property {Uint32Array} stack Its node among the recording's `stacks`.
 * @property {CompactColumn} thread An index into the recording's threads; 0 if it has none.
 * @property {Float64Array} weight Of a wait, its length.
 * @property {CompactColumn} count
 * @property {CompactColumn} wait In how many steps a wait lies; 0 for any other sample.
 * @property {Float64Array} head What a wait that lies in several steps weighs in the first.
 * @property {CompactColumn} [joined] 1 where the stack was joined, if any was.
 */
/**
 * @typedef {object} RecordedEvent
 * @property {string} name
 * @property {string[]} words The options that choose it.
 * @property {import('../profile.js').Quantity} quantity
 * @property {import('../profile.js').Facts} facts
 * @property {boolean} isWait All its rows are waits.
 * @property {boolean} hasWaits Some are, as in wall time.
 * @property {boolean} isWall
 * @property {[number, number]} span From its first sample to its last.
 * @property {Columns} timed
 * @property {Columns} untimed These count in the whole, but in no range of time.
 */
/** @typedef {{tid: number, pid: number, name: string, process: string}} Thread */
/** @typedef {{kind: string, from: number, to: number, name: string, description: string}} Burst */
/** @typedef {{frame: number, file: string, line: number, text?: string}} Site */
/**
 * What the command that wrote the page was given.
 * @typedef {object} GivenCommand
 * @property {string[] | null} inputs Null if no command can read them again.
 * @property {string[]} options All but those for the event, the time and the thread ids.
 * @property {string | null} time
 * @property {string | null} tids
 */
/**
 * @typedef {object} Recording
 * @property {Frame[]} frames
 * @property {string[]} stableNames By frame: its name without what changes between builds and runs.
 * @property {Uint32Array} parent
 * @property {Uint32Array} frame
 * @property {{parent: Uint32Array, site: Uint32Array, sites: Site[]}} stacks The same tree before lines are merged, depth first.
 * @property {RecordedEvent[]} events The one that the command asked for comes first.
 * @property {number} [otherEvent] The index of the one whose ratio colours the first, unless it has no samples.
 * @property {Thread[]} threads Empty if the input has no thread ids.
 * @property {number} duration In nanoseconds, and whole steps; 0 if there are no times.
 * @property {number} step The resolution of times; likewise.
 * @property {[number, number]} given The time that the command kept.
 * @property {number | null} wallClock At the start, in milliseconds since 1970.
 * @property {Burst[]} bursts Of the first event.
 * @property {string[]} notes On what the page lacks.
 * @property {boolean} chart Whether it opens in time order.
 * @property {GivenCommand} command
 * @property {(event: EventChoice) => Columns} columns
 */
/** @typedef {RecordedEvent | string | number | null} EventChoice An event, its name or its index; null for the first. */

// In the order of enum frame_kind.
const RECORDED_KINDS = ['user', 'user', 'kernel', 'jit', 'group', 'marker', 'field', 'wait'];
const FIRST_KIND_NOT_CODE = 4;

/** The bits that any of the bytes has, read four at a time. @param {Uint8Array} bytes */
function bitsOf(bytes) {
	const words = new DataView(bytes.buffer, bytes.byteOffset, bytes.length), end = bytes.length & ~3;
	let bits = 0;
	for (let i = 0; i < end; i += 4) bits |= words.getInt32(i, true);
	for (let i = end; i < bytes.length; i++) bits |= bytes[i];
	return (bits | bits >> 8 | bits >> 16 | bits >> 24) & 255;
}

class ColumnReader {
	/** @param {Uint8Array} bytes @param {number} at */
	constructor(bytes, at) {
		this.bytes = bytes;
		this.at = at;
	}

	next() {
		const {bytes} = this;
		let byte = bytes[this.at++];
		if (byte < 128) return byte;
		// Small integers are much faster than the general case.
		let value = byte & 127;
		byte = bytes[this.at++];
		value |= (byte & 127) << 7;
		for (let scale = 1 << 14; byte > 127; scale *= 128) {
			byte = bytes[this.at++];
			value += (byte & 127) * scale;
		}
		return value;
	}

	/** @template {Uint32Array | Float64Array} Column @param {Column} column */
	fill(column, first = 0) {
		for (let i = first; i < column.length; i++) column[i] = this.next();
		return column;
	}

	/** Where every number has one byte, the bytes are the column, which saves much of a large page's time and memory. @param {number} size */
	compactColumn(size) {
		const bytes = this.bytes.subarray(this.at, this.at + size);
		if (bitsOf(bytes) > 127) return this.fill(new Float64Array(size));
		this.at += size;
		return bytes;
	}
}

/** @param {ColumnReader} reader @param {any} header */
function readStacks(reader, header) {
	const site = reader.fill(new Uint32Array(header.nodeCount), 1);
	const parent = reader.fill(new Uint32Array(header.nodeCount), 1).map((distance, node) => node - distance);
	const byFrequency = reader.fill(new Uint32Array(header.stackCount));
	/** @type {Site[]} */
	const sites = Array.from({length: header.siteCount},
		() => ({frame: reader.next(), file: header.files[reader.next()], line: reader.next()}));
	for (const [index, text] of header.lineTexts) sites[index].text = text;
	return {stacks: {parent, site, sites}, byFrequency};
}

/**
 * Joins the nodes that have one parent and one frame. `places` has the new node of each old one.
 * @param {Uint32Array} oldParent @param {(node: number) => number} frameOf @param {number} frameCount
 */
export function joinSiblings(oldParent, frameOf, frameCount) {
	const size = oldParent.length, parent = new Uint32Array(size), frame = new Uint32Array(size), places = new Uint32Array(size);
	// Most nodes have one child, which needs no entry in the map.
	const firstChild = new Uint32Array(size), laterChildren = new Map();
	let count = 1;
	for (let node = 1; node < size; node++) {
		const above = places[oldParent[node]], own = frameOf(node);
		let place = firstChild[above] ||= count;
		if (place < count && frame[place] !== own) {
			place = laterChildren.get(above * frameCount + own) ?? count;
			if (place === count) laterChildren.set(above * frameCount + own, place);
		}
		if (place === count) {
			parent[count] = above;
			frame[count++] = own;
		}
		places[node] = place;
	}
	return {parent: parent.slice(0, count), frame: frame.slice(0, count), places};
}

/** @param {CompactColumn} column */
function hasAny(column) {
	return column instanceof Uint8Array ? bitsOf(column) > 0 : column.some(Boolean);
}

/** Each is stored as the steps since the one before. @param {ColumnReader} reader @param {Float64Array} time @param {number} step */
function readTimes(reader, time, step) {
	for (let row = 0, steps = 0; row < time.length; row++) {
		steps += reader.next();
		time[row] = steps * step;
	}
}

/** @param {ColumnReader} reader @param {number} size @param {Uint32Array} byFrequency What the stored numbers stand for. */
function readRowNodes(reader, size, byFrequency) {
	const nodes = new Uint32Array(size);
	for (let row = 0; row < size; row++) nodes[row] = byFrequency[reader.next()];
	return nodes;
}

/** @param {ColumnReader} reader @param {Float64Array} weight @param {number} divisor */
function readWeights(reader, weight, divisor) {
	for (let row = 0; row < weight.length; row++) weight[row] = reader.next() * divisor;
}

/** @param {ColumnReader} reader @param {number} step @param {Uint32Array} byFrequency @param {Uint32Array} places @returns {Columns} */
function readColumns(reader, step, byFrequency, places) {
	const size = reader.next(), divisor = reader.next();
	const time = new Float64Array(size), weight = new Float64Array(size), head = new Float64Array(size);
	readTimes(reader, time, step);
	const stackReader = new ColumnReader(reader.bytes, reader.at), node = readRowNodes(reader, size, byFrequency.map((place) => places[place]));
	const thread = reader.compactColumn(size);
	readWeights(reader, weight, divisor);
	const count = reader.compactColumn(size), wait = reader.compactColumn(size);
	if (hasAny(wait)) for (let row = 0; row < size; row++) if (wait[row] > 1) head[row] = reader.next();
	const joined = reader.next() ? reader.compactColumn(size) : undefined;
	/** @type {Uint32Array | undefined} */
	let stack;
	return {
		time, node, thread, weight, count, wait, head, joined,
		// Only the lines of a function need these.
		get stack() {
			return stack ??= readRowNodes(stackReader, size, byFrequency);
		},
	};
}

/** @param {[string, string, number, boolean, boolean, number]} fields @returns {Frame} */
function recordedFrame([name, module, kind, isLibrary, inlined, color]) {
	return {name, module, kind: RECORDED_KINDS[kind], isCode: kind < FIRST_KIND_NOT_CODE, isLibrary, inlined, color};
}

/** An unknown name gives the first event. @param {Recording} recording @param {EventChoice} choice */
export function eventOf({events}, choice) {
	return events.find((event, index) => event === choice || event.name === choice || index === choice) ?? events[0];
}

/** @param {Uint8Array} bytes */
export function readRecording(bytes) {
	const headerEnd = bytes.indexOf('\n'.charCodeAt(0));
	const header = JSON.parse(new TextDecoder().decode(bytes.subarray(0, headerEnd)));
	const reader = new ColumnReader(bytes, headerEnd + 1);
	const {step = 0, end = 0, given = [0, null], wallClock = null, bursts = []} = header.times ?? {};
	const {stacks, byFrequency} = readStacks(reader, header);
	const {parent, frame, places} = joinSiblings(stacks.parent, (node) => stacks.sites[stacks.site[node]].frame, header.functions.length);
	/** @type {RecordedEvent[]} */
	const events = header.events.map((/** @type {any} */ event, /** @type {number} */ index) => {
		const timed = readColumns(reader, step, byFrequency, places), untimed = readColumns(reader, step, byFrequency, places);
		const hasWaits = hasAny(timed.wait);
		return {...event, name: event.name ?? 'samples', words: header.command.events[index], timed, untimed,
			hasWaits, isWait: hasWaits && !timed.wait.includes(0)};
	});
	/** @type {Recording} */
	const recording = {
		frames: header.functions.map(recordedFrame),
		stableNames: header.functions.map((/** @type {any[]} */ fields) => fields[6] ?? fields[0]),
		parent, frame, stacks, events, otherEvent: header.otherEvent, threads: header.threads,
		duration: step && Math.ceil(end / step) * step, step, given: [given[0], given[1] ?? Infinity], wallClock, bursts,
		notes: header.notes, chart: header.chart, command: header.command,
		columns: (event) => eventOf(recording, event).timed,
	};
	return recording;
}
