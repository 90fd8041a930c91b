// The details of the box under the pointer or the keyboard, and the command.
import {boxesOf} from './chart.js';
import {addHtml} from './dom.js';
import {describeBox, describeFunction, describeOrigin, percentOf} from './wording.js';

const KEYS_HELP = 'Click a frame to zoom. Keys: arrows move, Enter zooms, Backspace zooms out, Esc resets, / searches, n next match, ' +
	'b bottom-up, t table, o focus, h hide, u undo, c copies the name, s the stack.';
const THIN_NAMES_LISTED = 5;

export class Footer {
	/** @param {Element} parent @param {number} fewSamples */
	constructor(parent, fewSamples) {
		const footer = addHtml(parent, 'footer'), details = addHtml(footer, 'div', 'details');
		details.setAttribute('aria-live', 'polite');
		this.fewSamples = fewSamples;
		this.name = addHtml(details, 'p', 'name');
		this.figures = addHtml(details, 'p', 'figures');
		this.command = addHtml(footer, 'code', 'command');
	}

	/** @param {string} line @param {boolean} isWhole If not, it has only options. */
	showCommand(line, isWhole) {
		this.command.textContent = line;
		this.command.dataset.prompt = isWhole ? '$ ' : 'For this view, add to the command that drew the graph: ';
	}

	/** @param {string} name @param {string} figures */
	say(name, figures) {
		this.name.textContent = name;
		this.figures.textContent = figures;
	}

	/** @param {import('./chart.js').Zoom | undefined} shown @param {number} column */
	describe(shown, column) {
		if (!shown) return this.say('', KEYS_HELP);
		const {box} = shown, {graph} = box;
		if (shown.run) {
			const boxes = boxesOf(shown), names = boxes.slice(0, THIN_NAMES_LISTED).map(({name}) => name);
			const share = percentOf(boxes.reduce((sum, thin) => sum + thin.total(column), 0), graph.total[column][0]);
			if (boxes.length > names.length) names.push('…');
			return this.say(names.join(', '), `${boxes.length} too thin to draw, ${share} in all. Click to zoom in.`);
		}
		const whole = graph.functions.get(graph.shape.functionOf[box.frameId]);
		const parts = [describeBox(box, this.fewSamples), whole && `whole function: ${describeFunction(graph, whole)}`, describeOrigin(box.frame)];
		this.say(box.name, parts.filter(Boolean).join('  ·  '));
	}

	/** @param {string} text */
	copy(text) {
		// Pages served without TLS have no clipboard.
		Promise.resolve().then(() => navigator.clipboard.writeText(text))
			.then(() => this.say(text, 'Copied.'), () => this.say(text, 'The browser does not allow copying here. Select the text instead.'));
	}
}
