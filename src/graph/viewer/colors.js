// The colour of a box. The values are those of palette.h.
import {CHANGED, WAITING, WEIGHT} from './profile.js';
import {colorOfEventRatio} from './ratio.js';
import {verdictsOn} from './wording.js';

/** @typedef {import('./box.js').Box} Box */

export const THIN_COLOR = 0x9aa1ab;
export const UNCHANGED_COLOR = 0xe1e3e6;
const RUNNING_COLOR = 0xf3b04e, WAITING_COLOR = 0x7dbbe8;

/** Lighter or darker by the name, as shade() in palette.c. @param {number} color @param {string} name */
function shadeByName(color, name) {
	let hash = 2166136261;
	for (let i = 0; i < name.length; i++) hash = Math.imul(hash ^ name.charCodeAt(i), 16777619);
	const part = ((hash ^ hash >>> 15) & 7) * 0.04;
	return [0, 8, 16].reduce((mixed, shift) => mixed | Math.round((color >> shift & 255) * (1 - part) + 255 * part) << shift, 0);
}

/** @param {Box} box */
function colorOfWallTime(box) {
	if (!box.graph.profile.isWall || box.graph.isDifferential || box.frame.kind === 'root') return undefined;
	return shadeByName(box.total(WAITING) > box.total(WEIGHT) / 2 ? WAITING_COLOR : RUNNING_COLOR, box.name);
}

/** @param {Box} box */
function colorOfNode({graph, leadsTo, nodes}) {
	return leadsTo === 'callees' && nodes.length === 1 && !graph.shape.isReshaped ? graph.profile.colors?.[nodes[0]] : undefined;
}

/** @param {Box} box */
function colorOfDifference(box) {
	if (!box.graph.isDifferential) return undefined;
	return box.frame.isCode && verdictsOn(box).self === CHANGED ? box.frame.color : UNCHANGED_COLOR;
}

/** The first colouring that applies decides. @param {Box} box */
export const colorOfBox = (box) => colorOfEventRatio(box.graph.profile, (column) => box.total(column)) ??
	colorOfWallTime(box) ?? colorOfNode(box) ?? colorOfDifference(box) ?? box.frame.color;
