// Starts the HTML page: joins the recording, the viewer and the widgets.
import {startViewer} from '../start.js';
import {commandCaveats, comparisonFacts, selectionFacts} from './caption.js';
import {alignByName, compareRanges} from './compare.js';
import {eventOf, readRecording} from './recording.js';
import {profileOf, selectionOf, snapRange} from './selection.js';
import {selectionWords} from './selection_words.js';
import {mountWidgets} from './widgets.js';

/** @typedef {import('../state.js').State} State */
/** @typedef {import('./recording.js').Recording} Recording */

/** Turns the page's state into a profile with its caption. */
class SelectedSamples {
	/** @param {Recording} recording */
	constructor(recording) {
		this.recording = recording;
		/** @type {import('./compare.js').ComparedTree | undefined} */
		this.comparedTree = undefined;
		const whole = {event: null, time: null, threads: null, compare: null};
		this.key = JSON.stringify(whole);
		this.shown = this.make(whole);
	}

	/** @param {Pick<State, 'event' | 'time' | 'threads' | 'compare'>} state */
	make(state) {
		const {recording} = this, selection = selectionOf(recording, state);
		const compares = state.compare !== null && selection.from !== null;
		if (compares) {
			const other = Array.isArray(state.compare) ? snapRange(recording, state.compare) : null;
			const comparison = compareRanges(recording, selection, other, this.comparedTree ??= alignByName(recording));
			if (comparison) return {profile: comparison, facts: comparisonFacts(recording, selection, comparison, !other)};
		}
		const profile = profileOf(recording, selection), facts = selectionFacts(recording, selection, profile);
		if (compares) facts.lines.push('Nothing is compared, because one side has no samples.');
		return {profile, facts};
	}

	/** @param {State} state */
	of({event, time, threads, compare}) {
		const choice = {event, time, threads, compare}, key = JSON.stringify(choice);
		if (key !== this.key) this.shown = this.make(choice);
		this.key = key;
		return this.shown;
	}
}

/** A link may come from another page. @param {Recording} recording @param {State} state */
function unknownChoices(recording, state) {
	const {events, threads, step} = recording;
	const tids = new Set(threads.map(({tid}) => tid)), missing = state.threads?.filter((tid) => !tids.has(tid)) ?? [], lines = [];
	if (state.event !== null && !events.some(({name}) => name === state.event)) lines.push(`This page has no event ${state.event}.`);
	if (missing.length) lines.push(`This page has no thread ${missing.join(', ')}.`);
	if (state.chart && eventOf(recording, state.event).facts.ratio) lines.push('In time order, colour shows the kind of code and not the ratio.');
	if (state.time && !step) lines.push('This page has no times, so the range is ignored.');
	return lines;
}

startViewer((bytes) => {
	const recording = readRecording(bytes), selected = new SelectedSamples(recording);
	return {
		...selected.shown,
		chart: recording.chart,
		mount(app) {
			app.addCommandWords(() => selectionWords(recording, selectionOf(recording, app.state)));
			app.onChange((state) => {
				const {profile, facts} = selected.of(state);
				app.facts = {...facts, lines: [...facts.lines, ...unknownChoices(recording, state), ...commandCaveats(recording, state)]};
				app.setProfile(profile);
			});
			mountWidgets(app, recording);
		},
	};
});
