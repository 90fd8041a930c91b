// The current view as a file.
import {nodesWithin} from './box.js';
import {addSvg, SVG_NAMESPACE} from './dom.js';
import {BEFORE, WEIGHT} from './profile.js';

const SAVED_MARGIN = 10, SAVED_LINE_HEIGHT = 18;

/** The stacks within a top-down box. A differential has two weights, before and after. @param {import('./box.js').Box} scope */
export function foldedText(scope) {
	const {graph} = scope, {parent, frame} = graph.shape, isWithin = nodesWithin(scope);
	const columns = graph.isDifferential ? [BEFORE, WEIGHT] : [WEIGHT];
	/** @type {Map<string, number[]>} */
	const stacks = new Map();
	for (let node = 1; node < parent.length; node++) {
		if (!isWithin[node] || !graph.own[graph.presence][node]) continue;
		const names = [];
		for (let at = node; at; at = parent[at])
			if (graph.frames[frame[at]].kind !== 'gap') names.push(graph.frames[frame[at]].name.replaceAll(';', ':'));
		const stack = names.reverse().join(';');
		stacks.set(stack, columns.map((column, i) => (stacks.get(stack)?.[i] ?? 0) + graph.own[column][node]));
	}
	/** @param {number} weight */
	const written = (weight) => Number((weight * graph.profile.quantity.unit).toFixed(6));
	return [...stacks].map(([stack, weights]) => `${stack} ${weights.map(written).join(' ')}\n`).sort().join('');
}

/** A picture without script or style. @param {import('./chart.js').Chart} chart @param {string[]} caption */
export function plainSvg(chart, caption) {
	const svg = document.createElementNS(SVG_NAMESPACE, 'svg'), top = caption.length * SAVED_LINE_HEIGHT + SAVED_MARGIN;
	svg.setAttribute('width', String(chart.width + 2 * SAVED_MARGIN));
	svg.setAttribute('height', String(top + chart.rows.length * chart.facts.rowHeight + SAVED_MARGIN));
	addSvg(svg, 'rect', {width: '100%', height: '100%', fill: '#fff'});
	for (const [i, line] of caption.entries())
		addSvg(svg, 'text', {'x': SAVED_MARGIN, 'y': (i + 1) * SAVED_LINE_HEIGHT, 'font-family': 'sans-serif', 'font-size': i ? 12 : 16}).textContent = line;
	const frames = addSvg(svg, 'g', {'font-family': 'monospace', 'font-size': chart.facts.fontSize, 'transform': `translate(${SAVED_MARGIN} ${top})`});
	for (const place of chart.rows.flat()) chart.drawPlace(frames, place);
	for (const rect of frames.querySelectorAll('.match rect')) rect.setAttribute('fill', '#c9a3f5');
	return new XMLSerializer().serializeToString(svg);
}

/** @param {string} name @param {string} type @param {string} text */
export function offerFile(name, type, text) {
	const link = /** @type {HTMLAnchorElement} */ (document.createElementNS('http://www.w3.org/1999/xhtml', 'a'));
	link.href = URL.createObjectURL(new Blob([text], {type}));
	link.download = name;
	link.click();
}
