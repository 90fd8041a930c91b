// Adds to the viewer what only the HTML page has.
import {mountLines} from './lines.js';
import {eventOf} from './recording.js';
import {mountTimeChart} from './time_chart.js';
import {TimeModel} from './time_model.js';
import {addChoice, mountTimePanel} from './time_panel.js';

/** @param {import('../app.js').App} app @param {import('./recording.js').Recording} recording */
function mountEventSwitch(app, recording) {
	const choices = recording.events.map(({name}) => [name, name]);
	const select = addChoice(app.slots.toolbar, 'Event', choices, (name) => app.update({event: name === recording.events[0].name ? null : name}));
	app.onChange((state) => select.value = eventOf(recording, state.event).name);
}

/** @param {import('../app.js').App} app @param {import('./recording.js').Recording} recording */
export function mountWidgets(app, recording) {
	if (recording.events.length > 1) mountEventSwitch(app, recording);
	if (recording.step) {
		const model = new TimeModel(app, recording);
		mountTimePanel(model);
		mountTimeChart(model);
	}
	mountLines(app, recording);
}
