// Puts figures into words.
import {BEFORE, CHANGED, JOINED, NOISE, OTHER, SAMPLES, SAMPLES_BEFORE, WEIGHT} from './profile.js';
import {isRatioTrusted, ratioText} from './ratio.js';

/** @typedef {import('./box.js').Box} Box */
/** @typedef {import('./graph.js').Graph} Graph */

// toLocaleString() would make a formatter for each box.
export const WHOLE_NUMBER = new Intl.NumberFormat('en', {maximumFractionDigits: 0});
const FRACTIONAL_NUMBER = new Intl.NumberFormat('en', {maximumFractionDigits: 6});

/** @param {number} part @param {number} whole */
export const percentOf = (part, whole) => (whole ? 100 * part / whole : 0).toFixed(2) + '%';

/** @param {number} before @param {number} after */
export function describeChange(before, after) {
	if (!before) return after ? 'new' : '+0.0%';
	if (!after) return 'gone';
	const change = 100 * (after / before - 1);
	const sign = change < 0 ? '' : '+';
	const decimals = Math.abs(change) < 9.95 ? 1 : 0;
	return `${sign}${change.toFixed(decimals)}%`;
}

/** @param {import('./profile.js').Quantity} quantity @param {number} weight */
export function describeWeight(quantity, weight) {
	let value = weight * quantity.unit, unit = 0, decimals = 2;
	if (quantity.noun !== null) return `${(quantity.unit < 1 ? FRACTIONAL_NUMBER : WHOLE_NUMBER).format(value)} ${quantity.noun}`;
	for (; unit < 3 && value >= 999.5; unit++) value /= 1000;
	if (value >= 9.995) decimals = 1;
	if (!unit || value >= 99.95) decimals = 0;
	return `${value.toFixed(decimals)} ${['ns', 'µs', 'ms', 's'][unit]}`;
}

/** The verdicts on a box's width and on its self weight. Only what was tested has one. @param {Box} box */
export function verdictsOn(box) {
	const {profile, shape} = box.graph;
	if (shape.isReshaped || !profile.verdicts) return {};
	const isOneNode = box.leadsTo === 'callees' && box.nodes.length === 1;
	if (isOneNode || (box.isWhole && box.frame.kind === 'root')) {
		const verdicts = profile.verdicts[isOneNode ? box.nodes[0] : 0];
		return {total: verdicts & 3, self: verdicts >> 2};
	}
	if (!box.isWhole || !box.frame.isCode) return {};
	return {total: box.leadsTo === 'leaves' ? box.frame.verdict : undefined, self: box.frame.verdict};
}

/** @param {Graph} graph @param {number | undefined} verdict */
export function describeDoubt(graph, verdict) {
	if (verdict === undefined) return 'not tested';
	if (verdict === CHANGED) return '';
	return verdict === NOISE && graph.profile.judgesNoise ? 'within noise' : 'small';
}

/** @param {Graph} graph @param {(column: number) => number} amount @param {number} [verdict] */
function describeAmount(graph, amount, verdict) {
	const {quantity} = graph.profile, after = amount(WEIGHT);
	if (!graph.isDifferential) return `${describeWeight(quantity, after)}, ${percentOf(after, graph.total[WEIGHT][0])}`;
	const before = amount(BEFORE), doubt = before === after ? '' : describeDoubt(graph, verdict);
	return `${describeWeight(quantity, before)} → ${describeWeight(quantity, after)}, ${describeChange(before, after)}${doubt && ', ' + doubt}`;
}

/** A box that merges all calls of a function has its self weight, also that of recursive calls. @param {Box} box @param {number} column */
function selfOf(box, column) {
	const {graph, leadsTo} = box, mergesCalls = leadsTo === 'callers' || (leadsTo === 'callees' && box.nodes.length > 1);
	const figures = box.isWhole && mergesCalls ? graph.functions.get(graph.shape.functionOf[box.frameId]) : undefined;
	return figures?.self[column] ?? box.self(column);
}

/** @param {Box} box */
function describeWidth(box) {
	const {graph} = box, verdicts = verdictsOn(box), width = describeAmount(graph, (column) => box.total(column), verdicts.total);
	if (box.frame.kind === 'root' && box.leadsTo !== 'callees') return `total ${width}`;
	const merged = box.leadsTo === 'callees' ? box : [box.top, ...box.path()].find((outer) => outer.frame.kind !== 'root');
	if (box.leadsTo === 'leaves') return merged === box ? `self ${width}` : `self of ${merged?.name} by this path ${width}`;
	if (merged !== box) return `total of ${merged?.name} by this path ${width}`;
	return `total ${width}; self ${describeAmount(graph, (column) => selfOf(box, column), verdicts.self)}`;
}

/** Of what is new or gone, the margin is that of its weight. @param {Graph} graph @param {(column: number) => number} amount @param {number} margin */
function describeInterval(graph, amount, margin) {
	const before = amount(BEFORE), after = amount(WEIGHT), factors = [Math.exp(-margin), Math.exp(margin)];
	if (before && after) return factors.map((factor) => describeChange(before, after * factor)).join(' to ');
	return factors.map((factor) => describeWeight(graph.profile.quantity, (before + after) * factor)).join(' to ');
}

/** @param {Box} box */
function describeIntervals(box) {
	const {graph} = box, {margins} = graph.profile, verdicts = verdictsOn(box), parts = [];
	if (!margins) return '';
	const isOneNode = box.leadsTo === 'callees' && box.nodes.length === 1, node = isOneNode ? box.nodes[0] : 0;
	const isFunction = !isOneNode && box.frame.kind !== 'root';
	const total = isFunction ? box.frame.margin : margins.total[node];
	const self = isFunction ? box.frame.margin : margins.self[node];
	const isAllSelf = [BEFORE, WEIGHT].every((column) => box.self(column) === box.total(column));
	if (verdicts.total === CHANGED && total) parts.push(describeInterval(graph, (column) => box.total(column), total));
	if (verdicts.self === CHANGED && self && box.leadsTo !== 'leaves' && !(parts.length && isAllSelf))
		parts.push('self ' + describeInterval(graph, (column) => box.self(column), self));
	return parts.length ? `95%: ${parts.join(', ')}` : '';
}

/** @param {Box} box */
function describeSamples(box) {
	const {quantity} = box.graph.profile, samples = box.total(SAMPLES);
	if (!quantity.countsSamples) return '';
	if (box.graph.isDifferential) return `${box.total(SAMPLES_BEFORE)} → ${samples} samples`;
	if (quantity.weighsSamples) return '';
	return `${WHOLE_NUMBER.format(samples)} sample${samples === 1 ? '' : 's'}`;
}

/** @param {Box} box @param {number} fewSamples */
function describeTrust(box, fewSamples) {
	const {profile, isDifferential} = box.graph;
	const {countsSamples, isMeasured} = profile.quantity;
	return countsSamples && !isMeasured && !isDifferential && box.total(SAMPLES) < fewSamples ? 'too few samples to trust' : '';
}

/** @param {Box} box */
function describeRatio(box) {
	const {profile, total} = box.graph, amount = (/** @type {number} */ column) => box.total(column);
	if (!profile.other) return '';
	const {scale} = profile.other, doubt = isRatioTrusted(profile, amount) ? '' : ', on too few samples';
	return `${percentOf(amount(OTHER), total[OTHER][0])} of ${scale.event}, ${ratioText(scale, amount)} ${scale.name}${doubt}`;
}

/** @param {Box} box */
function describeJoined(box) {
	const joined = box.graph.profile.joined ? box.total(JOINED) : 0;
	return joined ? `${percentOf(joined, box.total(WEIGHT))} of it from joined stacks` : '';
}

// Each gives a part of what is said of a box, or nothing.
const BOX_DESCRIPTIONS = [describeWidth, describeIntervals, describeSamples, describeTrust, describeRatio, describeJoined];

/** @param {Box} box @param {number} fewSamples */
export const describeBox = (box, fewSamples) => BOX_DESCRIPTIONS.map((describe) => describe(box, fewSamples)).filter(Boolean).join('; ');

/** @param {Graph} graph @param {import('./graph.js').Figures} figures */
export function describeFunction(graph, {frame, self, total}) {
	const bound = graph.hasLowerBounds ? 'at least ' : '';
	const verdict = graph.shape.isReshaped ? undefined : frame.verdict;
	return `total ${bound}${describeAmount(graph, (column) => total[column])}; self ${bound}${describeAmount(graph, (column) => self[column], verdict)}`;
}

/** @param {import('./profile.js').Frame} frame */
export function describeOrigin(frame) {
	const kind = frame.kind === 'kernel' || frame.kind === 'jit' ? frame.kind : '';
	return [frame.module && `in ${frame.module}`, kind, frame.inlined && 'inlined'].filter(Boolean).join(', ');
}

/** What follows the name in a differential's box. @param {Box} box */
export function changeLabel(box) {
	const {total, self} = verdictsOn(box), before = box.total(BEFORE), after = box.total(WEIGHT);
	if (total !== CHANGED && self === CHANGED) return ' self ' + describeChange(selfOf(box, BEFORE), selfOf(box, WEIGHT));
	const isOneSided = box.leadsTo === 'callees' && !(before && after);
	return total === CHANGED || isOneSided ? ' ' + describeChange(before, after) : '';
}

/** @param {import('./search.js').Search} search @param {Box[]} zoomed The boxes that fill the width, or none if all is shown. */
export function describeMatches(search, zoomed) {
	const {graph} = search, columns = graph.isDifferential ? [BEFORE, WEIGHT] : [WEIGHT];
	/** @param {(column: number) => string} share */
	const sides = (share) => graph.isDifferential ? `${share(BEFORE)} before, ${share(WEIGHT)} after` : share(WEIGHT);
	/** @param {(box: Box) => number} amount */
	const inZoom = (amount) => zoomed.reduce((sum, box) => sum + amount(box), 0);
	const isExact = columns.every((column) => search.weightInAll(column).isExact);
	const ofAll = (isExact ? '' : 'at least ') + sides((column) => percentOf(search.weightInAll(column).weight, graph.total[column][0]));
	if (!zoomed.length) return `Matched: ${ofAll}`;
	const ofZoom = sides((column) => percentOf(inZoom((box) => search.weightIn(box, column)), inZoom((box) => box.total(column))));
	return `Matched: ${graph.isPruned ? 'at least ' : ''}${ofZoom} of this zoom, ${ofAll} of all`;
}
