// The axis of time, and the marks of bursts along it.
import {addButton, addHtml} from '../dom.js';
import {canvasColors, clearedCanvas} from './canvas.js';
import {clockLabel, lengthLabel, secondsLabel, spanLength, timeTicks} from './time_scale.js';

/** @typedef {import('./time_model.js').TimeModel} TimeModel */
/** @typedef {import('./time_scale.js').Span} Span */
/** @typedef {{from: number, to: number, name: string, description?: string, kind?: string}} Episode */

const AXIS_HEIGHT = 18;

/** @param {HTMLCanvasElement} canvas @param {Span} span @param {number} width @param {number | null} wallClock */
export function drawTimeAxis(canvas, span, width, wallClock) {
	const context = clearedCanvas(canvas, width, AXIS_HEIGHT), colors = canvasColors(canvas);
	const {interval, times} = timeTicks(span, width / (wallClock === null ? 70 : 130));
	for (const time of times) {
		const x = Math.round((time - span[0]) / spanLength(span) * width), seconds = secondsLabel(time, interval);
		const clock = wallClock === null ? '' : clockLabel(wallClock, time, interval), clockX = x + 10 + context.measureText(seconds).width;
		context.fillStyle = colors.faint;
		context.fillRect(x, 3, 1, AXIS_HEIGHT);
		if (clockX + context.measureText(clock).width <= width) context.fillText(clock, clockX, AXIS_HEIGHT / 2);
		context.fillStyle = colors.ink;
		if (clockX - 6 <= width) context.fillText(seconds, x + 4, AXIS_HEIGHT / 2);
	}
}

/** @param {Episode} episode */
export function describeEpisode({from, to, name, kind = 'burst'}) {
	return `${lengthLabel(to - from)} ${kind}${name && name !== kind ? `: ${name}` : ''}`;
}

/** Selects it, and zooms in if it is out of sight or too short to see. @param {TimeModel} model @param {Episode} episode */
export function pickEpisode(model, {from, to}) {
	const {visible} = model, isPlain = from >= visible[0] && to <= visible[1] && to - from > spanLength(visible) / 100;
	if (model.picksBaseline) model.pick([from, to], true);
	else model.app.update(isPlain ? {time: [from, to]} : {time: [from, to], visible: model.surroundings([from, to])});
}

/** A name runs on until the next mark, or ends at its own if there is more room before it. @param {HTMLElement} strip @param {TimeModel} model @param {Span} span @param {number} width */
function placeEpisodes(strip, model, span, width) {
	/** @param {number} time */
	const xOf = (time) => Math.min(Math.max((time - span[0]) / spanLength(span), 0), 1) * width;
	/** @type {Episode[]} */
	const episodes = model.recording.bursts.filter(({from, to}) => to > span[0] && from < span[1]).sort((a, b) => a.from - b.from);
	strip.replaceChildren();
	episodes.forEach((episode, i) => {
		const left = xOf(episode.from), room = xOf(episodes[i + 1]?.from ?? span[1]) - left;
		const mark = addButton(strip, '', () => pickEpisode(model, episode), 'episode');
		mark.dataset.kind = episode.kind ?? 'burst';
		mark.title = episode.description ?? describeEpisode(episode);
		mark.style.left = `${left}px`;
		mark.style.width = `${xOf(episode.to) - left}px`;
		const label = addHtml(mark, 'span', '', describeEpisode(episode)), endsAtMark = i === 0 && room < 200 && left > room;
		label.style.maxWidth = `${Math.max((endsAtMark ? left : room) - 4, 0)}px`;
		label.hidden = !endsAtMark && room < 40;
		label.style[endsAtMark ? 'right' : 'left'] = '0';
	});
}

/** A row with the date and the axis, and under it the marks of bursts and stalls. */
export class TimeAxis {
	/** @param {HTMLElement} parent @param {TimeModel} model */
	constructor(parent, model) {
		const {wallClock, bursts} = model.recording;
		const row = addHtml(parent, 'div', 'lane');
		this.model = model;
		addHtml(row, 'span', 'lane-name', wallClock === null ? '' : `${new Date(wallClock).toISOString().slice(0, 10)} UTC`);
		this.canvas = addHtml(row, 'canvas');
		this.episodes = addHtml(parent, 'div', 'episodes');
		this.episodes.hidden = !bursts.length;
	}

	/** @param {Span} span @param {number} width */
	draw(span, width) {
		drawTimeAxis(this.canvas, span, width, this.model.recording.wallClock);
		placeEpisodes(this.episodes, this.model, span, width);
	}
}
