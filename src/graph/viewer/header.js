// The caption above the graph.
import {addButton, addHtml, cssColor} from './dom.js';
import {fitName} from './names.js';

// A line that lists functions, and in it a name before its share or change.
const LISTING_LINE = /^(Widest by self|Worse|Better): /;
const LISTED_NAME = /(?<=: |, | · )(\S.*?)(?= (?:[+-]?[\d.,]+%|new|gone)(?:$|[ ,]))/g;

/**
 * A label is the name itself, or a shorter form that may end in an ellipsis.
 * @param {string} label
 * @param {import('./graph.js').Figures[]} functions The heaviest first.
 */
export function functionLabelled(label, functions) {
	return functions.find(({frame}) => frame.name === label) ?? functions.find(({frame}) => fitName(frame.name, label.length) === label);
}

/** @param {Element} header @param {import('./profile.js').Facts} facts @param {boolean} byWeight @param {(label: string) => void} choose */
export function fillHeader(header, facts, byWeight, choose) {
	header.replaceChildren();
	addHtml(header, 'h1', '', facts.title);
	for (const line of facts.lines) {
		const paragraph = addHtml(header, 'p');
		for (const [i, part] of (LISTING_LINE.test(line) ? line.split(LISTED_NAME) : [line]).entries()) {
			if (i % 2) addButton(paragraph, part, () => choose(part), 'link');
			else paragraph.append(part);
		}
	}
	addHtml(header, 'p', facts.isHealthy ? '' : 'unhealthy', facts.health);
	const legend = addHtml(header, 'p', 'legend');
	for (const [label, color] of facts.legend) {
		const entry = addHtml(legend, 'span');
		addHtml(entry, 'i').style.background = cssColor(color);
		entry.append(label);
	}
	addHtml(legend, 'span', '', byWeight ? facts.howToRead.replace('by name', 'by weight') : facts.howToRead);
}
