// The part of the page that shows time: its controls, over the lanes or the heat map.
import {addButton, addHtml} from '../dom.js';
import {redrawer} from './canvas.js';
import {HeatMap} from './heat_map.js';
import {Lanes} from './lanes.js';
import {describeEpisode, pickEpisode} from './time_axis.js';
import {listenForTimeKeys} from './time_input.js';
import {clockLabel, lengthLabel, secondsLabel, snappedSpan, spanLength} from './time_scale.js';

/** @typedef {import('./time_model.js').TimeModel} TimeModel */

const TIME_KEYS_HELP = 'Left and right arrows move the range, and with Shift its end. + and - zoom, z zooms to the range, 0 shows all, Escape clears.';

/** @param {Element} parent @param {string} label @param {string[][]} choices Each a value and its text. @param {(value: string) => void} choose */
export function addChoice(parent, label, choices, choose) {
	const select = addHtml(parent, 'select');
	select.setAttribute('aria-label', label);
	for (const [value, text] of choices) addHtml(select, 'option', '', text).value = value;
	select.addEventListener('change', () => choose(select.value));
	return select;
}

/** Two fields of seconds. Returns what fills them. @param {HTMLElement} bar @param {TimeModel} model @param {boolean} isBaseline */
function addSpanFields(bar, model, isBaseline) {
	const group = addHtml(bar, 'span', 'span-fields');
	const fields = ['from', 'to'].map((end) => {
		const field = addHtml(group, 'input');
		field.placeholder = end;
		field.inputMode = 'decimal';
		field.setAttribute('aria-label', `${isBaseline ? 'Baseline' : 'Range'} ${end}, in seconds`);
		group.append(end === 'from' ? '–' : 's');
		return field;
	});
	group.addEventListener('keydown', (event) => event.stopPropagation());
	group.addEventListener('change', () => {
		const [from, to] = fields.map((field, i) => field.value.trim() ? 1e9 * Number(field.value) : model.whole[i]);
		const isValid = from >= 0 && from < to && from < model.whole[1];
		group.classList.toggle('invalid', !isValid);
		if (isValid) model.pick(fields.some((field) => field.value.trim()) ? snappedSpan(from, to, model.step, model.whole) : null, isBaseline);
	});
	/** @type {import('./time_scale.js').Span | null | undefined} */
	let shown;
	/** @param {import('./time_scale.js').Span | null} span */
	return (span) => {
		group.hidden = isBaseline && !span && !model.picksBaseline;
		if (span === shown) return;
		shown = span;
		group.classList.remove('invalid');
		fields.forEach((field, i) => field.value = span ? String(span[i] / 1e9) : '');
	};
}

/** @param {TimeModel} model */
function describeTimeRange({app, recording, picksBaseline}) {
	const {time} = app.state;
	if (picksBaseline) return 'Now drag the range to compare with.';
	if (!time) return 'Drag to pick a range. Ctrl and the wheel zoom.';
	if (recording.wallClock === null) return lengthLabel(spanLength(time));
	return `${lengthLabel(spanLength(time))} from ${clockLabel(recording.wallClock, time[0], 1e6)} UTC`;
}

/** @param {HTMLElement} bar @param {TimeModel} model */
function addEpisodeChoice(bar, model) {
	const {bursts} = model.recording;
	const choices = bursts.map((burst, i) => [String(i), `${secondsLabel(burst.from, 1e7)}, ${describeEpisode(burst)}`]);
	const select = addChoice(bar, 'Go to', [['', `Go to… (${bursts.length})`], ...choices], (value) => {
		if (value) pickEpisode(model, bursts[Number(value)]);
	});
	select.hidden = !bursts.length;
	return () => {
		const {time} = model.app.state;
		select.selectedIndex = 1 + bursts.findIndex(({from, to}) => from === time?.[0] && to === time[1]);
	};
}

/** Returns what keeps them up to date. @param {HTMLElement} bar @param {TimeModel} model @param {() => void} redraw */
function addRangeControls(bar, model, redraw) {
	const {app} = model, showEpisode = addEpisodeChoice(bar, model), showRange = addSpanFields(bar, model, false);
	const clear = addButton(bar, 'Clear', () => model.pick(null, false));
	const zoomToRange = addButton(bar, 'Zoom to range', () => model.show(model.surroundings(app.state.time ?? model.whole)));
	const showAll = addButton(bar, 'All time', () => model.show(model.whole));
	const compare = addChoice(bar, 'Compare', [['', 'Compare…'], ['rest', 'with the rest'], ['range', 'with another range']], (value) => {
		model.picksBaseline = value === 'range';
		app.update({compare: value === 'rest' ? 'rest' : null});
		redraw();
	});
	const showBaseline = addSpanFields(bar, model, true);
	return () => {
		const {time, compare: other, visible} = app.state, baseline = Array.isArray(other) ? other : null;
		clear.disabled = zoomToRange.disabled = compare.disabled = !time;
		showAll.disabled = !visible;
		compare.value = baseline || model.picksBaseline ? 'range' : String(other ?? '');
		compare.options[0].text = compare.value ? 'No comparison' : 'Compare…';
		showEpisode();
		showRange(time);
		showBaseline(baseline);
	};
}

/** @param {HTMLElement} bar @param {Lanes} lanes @param {() => void} redraw */
function addLaneFilter(bar, lanes, redraw) {
	const field = addHtml(bar, 'input', 'lane-filter');
	field.placeholder = 'Find lanes';
	field.title = 'A part of a name or an id. Enter picks all that have it.';
	field.setAttribute('aria-label', 'Find lanes');
	field.addEventListener('input', () => {
		lanes.filter = field.value;
		redraw();
	});
	field.addEventListener('keydown', (event) => {
		event.stopPropagation();
		if (event.key !== 'Enter') return;
		lanes.draw();
		lanes.pickListed();
	});
	return field;
}

/** @param {HTMLElement} parent @param {string} className @param {string} label */
function addLaneKey(parent, className, label) {
	const entry = addHtml(parent, 'span', 'lane-key');
	addHtml(entry, 'i', className);
	entry.append(label);
}

/** @param {HTMLElement} note @param {TimeModel} model */
function explainTimePanel(note, model) {
	const {running, waiting} = model.laneEvents, {state} = model.app;
	note.replaceChildren();
	addHtml(note, 'span', model.picksBaseline ? 'time-summary asking' : 'time-summary', describeTimeRange(model));
	if (running && state.timeView !== 'heat') addLaneKey(note, state.search ? 'unmatched' : 'running', running.name);
	if (waiting && state.timeView !== 'heat') addLaneKey(note, 'waiting', 'waiting');
	if (state.search) addLaneKey(note, 'matching', 'matches');
}

/** @param {TimeModel} model */
export function mountTimePanel(model) {
	const {app, recording} = model, panel = addHtml(app.slots.above, 'section', 'time-panel');
	const bar = addHtml(panel, 'div', 'time-bar'), body = addHtml(panel, 'div', 'time-body');
	const lanes = new Lanes(body, model), heatMap = new HeatMap(body, model), redraw = redrawer(body, draw);
	const views = [['threads', 'Threads'], ['processes', 'Processes'], ['sum', 'Sum only'], ['heat', 'Heat map']];
	const view = addChoice(bar, 'View of time', views, (timeView) => app.update({timeView}));
	const filter = addLaneFilter(bar, lanes, redraw), showControls = addRangeControls(bar, model, redraw);
	const note = addHtml(bar, 'span', 'time-note');

	function draw() {
		const {timeView} = app.state, isHeatMap = timeView === 'heat';
		view.value = timeView;
		filter.hidden = isHeatMap || timeView === 'sum' || recording.threads.length < 6;
		lanes.element.hidden = isHeatMap;
		heatMap.element.hidden = !isHeatMap;
		showControls();
		explainTimePanel(note, model);
		(isHeatMap ? heatMap : lanes).draw();
	}

	body.tabIndex = 0;
	body.setAttribute('role', 'group');
	body.setAttribute('aria-label', `Time. ${TIME_KEYS_HELP}`);
	listenForTimeKeys(body, model);
	app.onChange(redraw);
}
