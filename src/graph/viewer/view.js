// Finds the boxes that the state names.
import {bottomUpRoot, followSteps, functionBox, takeStep, topDownRoot} from './box.js';

/** @typedef {import('./box.js').Box} Box */
/**
 * @typedef {object} View
 * @property {import('./chart.js').Zoom} zoom
 * @property {Box} scope The top-down box whose stacks are shown.
 * @property {string} [missing] The first name on the way to the zoom that the graph does not have.
 */

/** Once a function is zoomed into, its callers are weighed by all its time, not by its self time. @param {Box} scope @param {string[]} steps */
function followBottomUp(scope, steps) {
	const root = bottomUpRoot(scope), first = followSteps(root, steps.slice(0, 1));
	if (first.box === root || !first.box.frame.isCode) return followSteps(root, steps);
	const merged = functionBox(scope, first.box.frameId, 'callers', root);
	root.children[root.children.indexOf(first.box)] = merged;
	return followSteps(merged, steps.slice(1));
}

/** @param {import('./graph.js').Graph} graph @param {import('./state.js').State} state @param {boolean} bottomUp @returns {View} */
export function viewOf(graph, state, bottomUp) {
	const down = followSteps(topDownRoot(graph, state.byWeight), state.zoom);
	const {box, missing = down.missing} = bottomUp ? followBottomUp(down.box, state.upZoom) : down;
	const [first, last] = state.run.map((step) => box.children.indexOf(/** @type {Box} */ (takeStep(box, step))));
	const hasRun = missing === undefined && first >= 0 && first <= last;
	return {zoom: {box, run: hasRun ? [first, last] : undefined}, scope: down.box, missing};
}

/** The top-down box of a node. @param {Box} root @param {number} node */
export function boxOfNode(root, node) {
	const nodes = [];
	for (let at = node; at; at = root.graph.shape.parent[at]) nodes.push(at);
	return nodes.reduceRight((box, at) => box.children.find((child) => child.nodes.includes(at)) ?? box, root);
}
