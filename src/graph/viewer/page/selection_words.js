// The options with which coldflame selects what the page has selected.
import {eventOf} from './recording.js';

/** Exactly, without an exponent. @param {number} nanoseconds */
function secondsWord(nanoseconds) {
	const digits = nanoseconds.toFixed(0).padStart(10, '0');
	return `${digits.slice(0, -9)}.${digits.slice(-9)}`.replace(/\.?0+$/, '');
}

/** Unquoted. @param {import('./recording.js').Recording} recording @param {import('./selection.js').Selection} selection */
export function selectionWords(recording, {event, from, to, threads}) {
	const {given, command} = recording;
	let {time, tids} = command;
	if (from !== null && to !== null) time = `${secondsWord(Math.max(from, given[0]))},${secondsWord(Math.min(to, given[1]))}`;
	if (threads) tids = threads.map((thread) => recording.threads[thread].tid).join();
	const words = [...eventOf(recording, event).words];
	if (time) words.push('--time', time);
	if (tids) words.push('--tids', tids);
	return words;
}
