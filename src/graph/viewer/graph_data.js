// Reads what viewer_data.c writes: a line of JSON; the frames' names, one to a line; then varints.
// For each frame: module, kind, whether it is inlined, colour; in a differential its verdict; and if calls are left out,
// its function's self and total amounts. For each node, depth first: frame, number of children, own amounts; a colour if
// nodes have their own; and in a differential its verdicts. Amounts are weight and samples, then the same before,
// or of the other event.
// If any stack was joined, the weight of such stacks follows each node's amounts.
// After the verdicts comes a margin for each that is CHANGED.
import {THIN_COLOR} from './colors.js';
import {CHANGED, plainFrame} from './profile.js';

// In the order of enum frame_kind. The second is a library's code.
const STORED_KINDS = ['user', 'user', 'kernel', 'jit', 'group', 'marker', 'field', 'wait'];
const STORED_CODE_KINDS = 4;

/** @param {Uint8Array} bytes @param {number} at */
function storedNumbers(bytes, at) {
	return () => {
		let value = 0;
		for (let unit = 1; ; unit *= 128) {
			const byte = bytes[at++];
			value += (byte & 127) * unit;
			if (!(byte & 128)) return value;
		}
	};
}

/** @param {number} verdict @param {() => number} next */
const storedMargin = (verdict, next) => (verdict === CHANGED ? next() / 1e4 : 0);

/** @param {any} head @param {string[]} names @param {() => number} next */
function readStoredFrames(head, names, next) {
	const frames = [plainFrame('all', 'group', 0), plainFrame('', 'gap', 0),
		plainFrame('[left out to keep the file small]', 'omitted', THIN_COLOR)];
	const amounts = () => head.diff || head.ratio ? [next(), next(), next() * (head.diff?.scale ?? 1), next()] : [next(), next()];
	for (let i = 0; frames.length < head.frameCount; i++) {
		const module = head.modules[next()], kind = next(), inlined = next() > 0, color = next(), verdict = head.diff && next();
		frames.push({
			name: names[i], module, kind: STORED_KINDS[kind], isCode: kind < STORED_CODE_KINDS, isLibrary: kind === 1,
			inlined, color, verdict, margin: storedMargin(verdict, next),
			exact: head.isPruned ? {self: amounts(), total: amounts()} : undefined,
		});
	}
	return frames;
}

/** @param {Uint8Array} bytes @returns {import('./start.js').Opened} */
export function readGraphData(bytes) {
	const decoder = new TextDecoder(), namesAt = bytes.indexOf(10) + 1;
	const head = JSON.parse(decoder.decode(bytes.subarray(0, namesAt))), count = head.nodeCount;
	const next = storedNumbers(bytes, namesAt + head.nameBytes);
	/** @type {import('./profile.js').Profile} */
	const profile = {
		frames: readStoredFrames(head, decoder.decode(bytes.subarray(namesAt, namesAt + head.nameBytes)).split('\n'), next),
		parent: new Uint32Array(count), frame: new Uint32Array(count),
		weight: new Float64Array(count), samples: new Float64Array(count),
		before: head.diff && {weight: new Float64Array(count), samples: new Float64Array(count)},
		other: head.ratio && {weight: new Float64Array(count), samples: new Float64Array(count), scale: head.ratio},
		joined: head.hasJoined ? new Float64Array(count) : undefined,
		verdicts: head.diff && new Uint8Array(count),
		margins: head.diff && {total: new Float32Array(count), self: new Float32Array(count)},
		colors: head.hasNodeColors ? new Uint32Array(count) : undefined,
		judgesNoise: head.diff?.judgesNoise,
		quantity: head.quantity,
		isWall: head.isWall, isChronological: head.isChronological, isReversed: head.isReversed, lacksFunctions: head.lacksFunctions,
	};
	const childrenLeft = new Uint32Array(count);
	for (let node = 0, parent = 0; node < count; node++) {
		while (parent && !childrenLeft[parent]) parent = profile.parent[parent];
		childrenLeft[parent]--;
		profile.parent[node] = parent;
		profile.frame[node] = next();
		childrenLeft[node] = next();
		profile.weight[node] = next();
		profile.samples[node] = next();
		if (profile.before) {
			profile.before.weight[node] = next() * head.diff.scale;
			profile.before.samples[node] = next();
		}
		if (profile.other) {
			profile.other.weight[node] = next();
			profile.other.samples[node] = next();
		}
		if (profile.joined) profile.joined[node] = next();
		if (profile.colors) profile.colors[node] = next();
		if (profile.verdicts && profile.margins) {
			profile.verdicts[node] = next();
			profile.margins.total[node] = storedMargin(profile.verdicts[node] & 3, next);
			profile.margins.self[node] = storedMargin(profile.verdicts[node] >> 2, next);
		}
		parent = node;
	}
	return {facts: head, profile};
}
