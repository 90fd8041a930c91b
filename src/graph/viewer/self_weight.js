// Which call a stack's weight is the self of, as analysis/self_weight.c has it: the innermost, or the place of a wait.

/** @typedef {Pick<import('./profile.js').Frame, 'name' | 'kind' | 'isCode'>} PlacedFrame */
/** @typedef {{userCall: number, kernelCall: number, isInKernel: boolean, isWait: boolean}} PathFacts */

/** @type {PathFacts} */
const EMPTY_PATH = {userCall: 0, kernelCall: 0, isInKernel: false, isWait: false};

/** @param {ArrayLike<number>} parent @param {(node: number) => PlacedFrame} frameAt @param {boolean} isReversed @param {Uint32Array} selves */
function moveWaitsToPlaces(parent, frameAt, isReversed, selves) {
	/** @param {number} node */
	const isScheduler = (node) => /schedule|sched_switch/.test(frameAt(node).name);
	/** @param {number} node @param {PathFacts} path */
	const addCallee = (node, path) => {
		path.isInKernel ||= frameAt(node).kind === 'kernel';
		if (!path.isInKernel) path.userCall = node;
		else if (!path.kernelCall || !isScheduler(node) || isScheduler(path.kernelCall)) path.kernelCall = node;
	};
	/** @param {number} node @param {PathFacts} path */
	const addCaller = (node, path) => {
		if (frameAt(node).kind === 'kernel') path.userCall = 0;
		else path.userCall ||= node;
		if (!path.kernelCall || (isScheduler(path.kernelCall) && !isScheduler(node))) path.kernelCall = node;
	};
	const paths = [EMPTY_PATH];
	for (let node = 1; node < parent.length; node++) {
		const {kind, isCode} = frameAt(node), path = {...kind === 'wait' && isReversed ? EMPTY_PATH : paths[parent[node]]};
		if (kind === 'wait') path.isWait = true;
		else if (isCode && isReversed) addCaller(node, path);
		else if (isCode && !path.isWait) addCallee(node, path);
		paths.push(path);
		if (path.isWait) selves[node] = path.userCall || path.kernelCall;
	}
}

/**
 * For each node, the node of that call, or 0 if the stack has no code.
 * @param {ArrayLike<number>} parent @param {(node: number) => PlacedFrame} frameAt
 */
export function selfNodes(parent, frameAt, isReversed = false) {
	const selves = new Uint32Array(parent.length);
	let hasWaits = false;
	for (let node = 1; node < parent.length; node++) {
		const {kind, isCode} = frameAt(node), above = selves[parent[node]];
		selves[node] = isCode && !(isReversed && above) ? node : above;
		hasWaits ||= kind === 'wait';
	}
	if (hasWaits) moveWaitsToPlaces(parent, frameAt, isReversed, selves);
	return selves;
}
