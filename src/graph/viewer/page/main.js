// Starts the HTML page: joins the recording, the viewer and the widgets.
import {startViewer} from '../start.js';
import {eventOf, readRecording} from './recording.js';
import {profileOf, selectionOf} from './selection.js';
import {selectionWords} from './selection_words.js';

/** @typedef {import('../app.js').App} App */
/** @typedef {import('./recording.js').Recording} Recording */

/** @param {Recording} recording @param {import('./selection.js').Selection} selection @returns {import('../profile.js').Facts} */
function factsOf(recording, selection) {
	const {facts} = eventOf(recording, selection.event), {inputs, options} = recording.command;
	return {...facts, lines: [...facts.lines, ...recording.notes], command: inputs ? ['coldflame', 'top', ...inputs, ...options] : undefined};
}

/** Gives the viewer a new profile whenever the state selects other samples. @param {App} app @param {Recording} recording */
function followSelection(app, recording) {
	let shown = '';
	app.addCommandWords(() => selectionWords(recording, selectionOf(recording, app.state)));
	app.onChange((state) => {
		const wanted = JSON.stringify([state.event, state.time, state.threads]);
		if (wanted === shown) return;
		shown = wanted;
		const selection = selectionOf(recording, state);
		app.facts = factsOf(recording, selection);
		app.setProfile(profileOf(recording, selection));
	});
}

startViewer((bytes) => {
	const recording = readRecording(bytes), whole = {event: null, from: null, to: null, threads: null};
	return {
		facts: factsOf(recording, whole),
		profile: profileOf(recording, whole),
		mount(app) {
			followSelection(app, recording);
		},
	};
});
