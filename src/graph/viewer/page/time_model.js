// What the widgets of time make of the state, and the changes to it that they share.
import {LastResult} from './canvas.js';
import {eventOf} from './recording.js';
import {selectionOf, threadMask} from './selection.js';
import {seriesOf, stacksWithFrames} from './time_bins.js';
import {spanLength, spanWithin, zoomedSpan} from './time_scale.js';

/** @typedef {import('./recording.js').Recording} Recording */
/** @typedef {import('./recording.js').RecordedEvent} RecordedEvent */
/** @typedef {import('./time_scale.js').Span} Span */

export class TimeModel {
	/** @param {import('../app.js').App} app @param {Recording} recording */
	constructor(app, recording) {
		this.app = app;
		this.recording = recording;
		this.step = recording.step;
		// Without thread ids, all samples are of thread 0.
		this.threads = recording.threads.length ? recording.threads : [{tid: 0, pid: 0, name: 'all', process: 'all'}];
		const [first, last] = recording.given.map((time) => time / this.step);
		/** @type {Span} */
		this.whole = [Math.floor(first) * this.step, Math.min(Math.ceil(last) * this.step, recording.duration)];
		/** @type {Map<RecordedEvent, import('./time_bins.js').Series>} */
		this.knownSeries = new Map();
		/** @type {LastResult<Uint8Array | null>} */
		this.lastMatches = new LastResult();
		// Whether the next range that is picked is the one to compare with.
		this.picksBaseline = false;
	}

	get event() {
		return eventOf(this.recording, this.app.state.event);
	}

	/** The events that the lanes draw as running and as waiting. */
	get laneEvents() {
		const {event} = this, {events} = this.recording;
		const running = [event, ...events].find((each) => !each.hasWaits);
		return {running, waiting: [event, ...events].find((each) => each.isWait) ?? (running || !event.hasWaits ? undefined : event)};
	}

	/** @returns {Span} */
	get visible() {
		const {visible} = this.app.state;
		return visible ? spanWithin(visible[0], Math.max(spanLength(visible), this.step), this.whole) : this.whole;
	}

	/** @param {RecordedEvent} event */
	series(event) {
		const series = this.knownSeries.get(event) ?? seriesOf(this.recording.columns(event), event.quantity, this.step);
		this.knownSeries.set(event, series);
		return series;
	}

	/** By thread: 0 if it is picked or none is, else -1. */
	pickedRows() {
		return Int32Array.from(threadMask(this.recording, selectionOf(this.recording, this.app.state)), (isPicked) => isPicked - 1);
	}

	/** The stacks that the search matches, or null without a search. */
	matchedStacks() {
		const {app, recording} = this;
		return this.lastMatches.get([app.state.search, app.state.shortNames, app.state.mergeTiers], () =>
			app.state.search ? stacksWithFrames(recording, recording.frames.map((frame) => app.matches(frame))) : null);
	}

	/** @param {Span} span @param {boolean} [transient] */
	show(span, transient = false) {
		this.app.update({visible: spanLength(span) < spanLength(this.whole) ? span : null}, {transient});
	}

	/** @param {number} factor @param {number} [anchor] @param {boolean} [transient] */
	zoom(factor, anchor, transient = false) {
		const {visible} = this, [from, to] = this.app.state.time ?? visible;
		const middle = Math.min(Math.max((from + to) / 2, visible[0]), visible[1]);
		this.show(zoomedSpan(visible, factor, anchor ?? middle, this.whole, Math.max(10 * this.step, 1e4)), transient);
	}

	/** With as much again on either side. @param {Span} span */
	surroundings(span) {
		return spanWithin(span[0] - spanLength(span), 3 * spanLength(span), this.whole);
	}

	/** @param {Span | null} span @param {boolean} isBaseline @param {boolean} [transient] */
	pick(span, isBaseline, transient = false) {
		if (!transient) this.picksBaseline = false;
		if (isBaseline && this.app.state.time) this.app.update({compare: span}, {transient});
		else this.app.update(span ? {time: span} : {time: null, compare: null}, {transient});
	}
}
