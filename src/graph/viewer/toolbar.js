// The controls above the graph, and the list of what has been reshaped.
import {addButton, addHtml} from './dom.js';
import {withoutTier} from './jit_tier.js';
import {fitName} from './names.js';
import {BEFORE, COMBINED, WEIGHT} from './profile.js';
import {HIDDEN_KINDS} from './shape.js';

/** @typedef {import('./state.js').State} State */

/** @type {Map<string, number>} */
export const WIDTH_COLUMNS = new Map([['combined', COMBINED], ['before', BEFORE], ['after', WEIGHT]]);
const CHIP_NAME_LENGTH = 40;
const LIST_LABELS = /** @type {const} */ ([['focus', 'Only'], ['hide', 'Without'], ['hideModule', 'Without module'], ['hideKind', 'Without kind']]);
const SWITCH_LABELS = /** @type {const} */ ([['collapse', 'Collapse recursion'], ['shortNames', 'Short names'], ['mergeTiers', 'Merge JIT tiers']]);

/** @param {string[]} list @param {string} item */
const toggledIn = (list, item) => list.includes(item) ? list.filter((other) => other !== item) : [...list, item];

export class Toolbar {
	/** @param {Element} parent @param {import('./viewer.js').Viewer} viewer */
	constructor(parent, viewer) {
		const {app} = this.viewer = viewer, bar = addHtml(parent, 'nav');
		/** Each brings one control up to date. @type {(() => void)[]} */
		this.refreshers = [];
		this.addAction(bar, 'Undo', () => app.undo(), () => app.past.length > 0);
		this.addAction(bar, 'Reset zoom', () => viewer.resetZoom(), () => viewer.isZoomed);
		this.addAction(bar, 'Zoom out', () => viewer.zoomOut(), () => viewer.isZoomed);
		this.addSwitch(bar, 'Bottom-up', () => app.state.bottomUp, () => viewer.toggleBottomUp(), () => viewer.canReverse)
			.title = 'Merge stacks from their leaves, with callers below (b)';
		addButton(bar, 'Flip', () => app.update({growsUp: !app.state.growsUp}));
		this.addSwitch(bar, 'Functions', () => app.state.panel, () => app.update({panel: !app.state.panel}))
			.title = 'The table of functions, with callers and callees (t)';
		this.addViewMenu(this.addMenu(bar, 'View'));
		const share = this.addMenu(bar, 'Share');
		addButton(share, 'Copy name', () => viewer.copyName());
		addButton(share, 'Copy stack', () => viewer.copyStack());
		addButton(share, 'Copy command', () => viewer.copyCommand());
		addButton(share, 'Save as SVG', () => viewer.saveSvg());
		addButton(share, 'Save as folded text', () => viewer.saveFolded());
		this.addWidths(bar);

		const search = addHtml(bar, 'span', 'search');
		this.pattern = addHtml(search, 'input');
		this.pattern.placeholder = 'Search: a name or regular expression';
		this.pattern.setAttribute('aria-label', 'Search');
		this.pattern.addEventListener('input', () => app.update({search: this.pattern.value}, {transient: true}));
		this.pattern.addEventListener('blur', () => app.update({}));
		this.addAction(search, '‹', () => viewer.stepThroughMatches(-1), () => app.state.search !== '').title = 'Previous match (N)';
		this.addAction(search, '›', () => viewer.stepThroughMatches(1), () => app.state.search !== '').title = 'Next match (n)';
		this.matched = addHtml(bar, 'span', 'matched');
		bar.append(app.slots.toolbar);
		this.chips = addHtml(parent, 'div', 'chips');
	}

	/** @param {Element} parent @param {string} label @param {() => void} action @param {() => boolean} isEnabled */
	addAction(parent, label, action, isEnabled) {
		const button = addButton(parent, label, action);
		this.refreshers.push(() => button.disabled = !isEnabled());
		return button;
	}

	/** @param {Element} parent @param {string} label @param {() => boolean} isOn @param {() => void} toggle */
	addSwitch(parent, label, isOn, toggle, applies = () => true) {
		const button = addButton(parent, label, toggle);
		this.refreshers.push(() => {
			button.setAttribute('aria-pressed', String(isOn()));
			button.hidden = !isOn() && !applies();
		});
		return button;
	}

	/** @param {Element} bar @param {string} label */
	addMenu(bar, label) {
		const menu = addHtml(bar, 'details', 'menu');
		addHtml(menu, 'summary', '', label);
		const items = addHtml(menu, 'div');
		items.addEventListener('click', () => {
			menu.open = false;
			this.viewer.focusChart();
		});
		addEventListener('pointerdown', (event) => menu.open &&= event.composedPath().includes(menu));
		return items;
	}

	/** @param {Element} menu */
	addViewMenu(menu) {
		const {viewer} = this, {app} = viewer;
		this.addSwitch(menu, 'Order by weight', () => app.state.byWeight, () => app.update({byWeight: !app.state.byWeight, run: []}),
			() => !app.profile.isChronological);
		const hasTiers = app.profile.frames.some(({name}) => withoutTier(name) !== name);
		for (const [key, label] of SWITCH_LABELS)
			this.addSwitch(menu, label, () => app.state[key], () => viewer.reshape({[key]: !app.state[key]}), () => key !== 'mergeTiers' || hasTiers);
		for (const [kind, isOfKind] of Object.entries(HIDDEN_KINDS))
			this.addSwitch(menu, `Hide ${kind} frames`, () => app.state.hideKind.includes(kind),
				() => viewer.reshape({hideKind: toggledIn(app.state.hideKind, kind)}), () => app.profile.frames.some(isOfKind));
	}

	/** @param {Element} bar */
	addWidths(bar) {
		const {app} = this.viewer, widths = addHtml(bar, 'select');
		widths.setAttribute('aria-label', 'Widths');
		for (const name of WIDTH_COLUMNS.keys()) addHtml(widths, 'option', '', `Widths: ${name}`).value = name;
		widths.addEventListener('input', () => app.update({widths: widths.value}));
		this.refreshers.push(() => {
			widths.hidden = !app.profile.before;
			widths.value = app.state.widths;
		});
	}

	/** @param {string} matched @param {string[]} notices */
	show(matched, notices) {
		const {viewer, chips} = this, {state} = viewer.app;
		for (const refresh of this.refreshers) refresh();
		if (this.pattern.value !== state.search) this.pattern.value = state.search;
		this.matched.textContent = matched;
		chips.replaceChildren();
		for (const [key, label] of LIST_LABELS)
			for (const name of state[key])
				addButton(chips, `${label} ${fitName(name, CHIP_NAME_LENGTH)} ×`, () => viewer.reshape({[key]: toggledIn(state[key], name)}));
		for (const [key, label] of SWITCH_LABELS) if (state[key]) addButton(chips, `${label} ×`, () => viewer.reshape({[key]: false}));
		for (const notice of notices) addHtml(chips, 'span', 'notice', notice);
	}
}
