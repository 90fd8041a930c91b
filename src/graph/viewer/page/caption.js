// The header and the command, for what is selected.
import {describeChange, percentOf, WHOLE_NUMBER} from '../wording.js';
import {fitName} from '../names.js';
import {CHANGE_LEGEND} from './compare.js';
import {eventOf} from './recording.js';
import {columnSum} from './selection.js';

/** @typedef {import('../profile.js').Facts} Facts */
/** @typedef {import('./recording.js').Recording} Recording */
/** @typedef {NonNullable<ReturnType<import('./compare.js').compareRanges>>} Comparison */

const WIDEST_LABEL = 'Widest by self: ', CHANGES_LISTED = 3, CHANGED_NAME_LENGTH = 48;

/** @param {Recording} recording @param {string} name */
function commandStart({command: {inputs, options}}, name) {
	return inputs ? ['coldflame', name, ...inputs, ...options] : undefined;
}

/** @type {WeakMap<object, number>} */
const weightsOfEvents = new WeakMap();

/** @param {import('./recording.js').RecordedEvent} event */
function weightOfEvent(event) {
	const weight = weightsOfEvents.get(event) ?? columnSum(event.timed.weight) + columnSum(event.untimed.weight);
	weightsOfEvents.set(event, weight);
	return weight;
}

/**
 * The widest functions of the whole give way to the size of the selection.
 * @param {Recording} recording @param {import('./selection.js').Selection} selection @param {import('../profile.js').Profile} profile
 * @returns {Facts}
 */
export function selectionFacts(recording, selection, profile) {
	const event = eventOf(recording, selection.event);
	let {lines} = event.facts;
	if (selection.from !== null || selection.threads) {
		const share = percentOf(columnSum(profile.weight), weightOfEvent(event));
		lines = [...lines.filter((line) => !line.startsWith(WIDEST_LABEL)),
			`Selected: ${share} of that, in ${WHOLE_NUMBER.format(columnSum(profile.samples))} samples. Shares below are of the selection.`];
	}
	return {...event.facts, lines: [...lines, ...recording.notes], command: commandStart(recording, 'top')};
}

/** @param {string} label @param {Comparison['changes']} changes */
function listChanges(label, changes) {
	const listed = changes.slice(0, CHANGES_LISTED).map(({name, before, after}) => `${fitName(name, CHANGED_NAME_LENGTH)} ${describeChange(before, after)}`);
	const more = changes.length > listed.length ? ` and ${changes.length - listed.length} more` : '';
	return listed.length ? [`${label}: ${listed.join(', ')}${more}`] : [];
}

/** @param {Recording} recording @param {import('./selection.js').Selection} selection @param {Comparison} comparison @param {boolean} isWithRest @returns {Facts} */
export function comparisonFacts(recording, selection, {scale, changes}, isWithRest) {
	const {facts} = eventOf(recording, selection.event), {inputs, time} = recording.command;
	const verdict = [...listChanges('Worse', changes.filter(({before, after}) => after > before)),
		...listChanges('Better', changes.filter(({before, after}) => after < before))];
	// diff takes one input and one range, and everything else in that input is the rest.
	const hasCommand = isWithRest && inputs?.length === 1 && !time;
	const before = isWithRest ? 'The rest' : 'The other range';
	const reference = scale.isSteady ? 'the steady functions' : 'the totals';
	let scaling = `${before} is "before", multiplied by ${scale.factor.toPrecision(3)} to line up ${reference}.`;
	if (!hasCommand) scaling += ' The command gives the selected side alone.';
	return {
		...facts,
		lines: [...facts.lines.filter((line) => !line.startsWith(WIDEST_LABEL)), scaling,
			verdict.join(' · ') || 'No function changed by more than noise.', ...recording.notes],
		legend: CHANGE_LEGEND,
		howToRead: 'Width is share; a dashed frame is on one side only. Order is by name, not time.',
		command: commandStart(recording, hasCommand ? 'diff' : 'top'),
	};
}

/**
 * The page reshapes what the given options left, whereas a command applies all its options in one fixed order.
 * @param {Recording} recording @param {import('../state.js').State} state
 */
export function commandCaveats({command: {options}}, {focus, hide}) {
	if (focus.length && options.includes('--focus')) return ['The command keeps the stacks that match either --focus; the page, those that match both.'];
	if ((focus.length || hide.length) && (options.includes('--rename') || options.includes('--short-names')))
		return ['In the command, --focus and --hide see names as they were before renaming, so its figures may differ.'];
	return [];
}
