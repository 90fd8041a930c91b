// Picks ranges of time and zooms, by mouse, finger and keyboard.
import {grainOfPixel, snappedSpan, spanLength, spanWithin} from './time_scale.js';

/** @typedef {import('./time_model.js').TimeModel} TimeModel */
/** @typedef {import('./time_scale.js').Span} Span */
/**
 * What is drawn on an element.
 * @typedef {object} TimeSurface
 * @property {(event: MouseEvent) => number} timeAt
 * @property {(one: number, other: number) => Span} spanBetween
 * @property {(event: MouseEvent) => number | undefined} [oppositeEnd] Of the range, if the pointer is on one of its ends.
 * @property {(time: number) => Span | null} spanOfClick
 */

const LEAST_DRAG = 4;

/** @param {HTMLElement} element @param {TimeModel} model @param {TimeSurface} surface */
export function listenForDrags(element, model, surface) {
	/** @type {{x: number, y: number, anchor: number, isBaseline: boolean, hasMoved: boolean, before: import('../state.js').State} | null} */
	let drag = null;
	element.addEventListener('pointerdown', (event) => {
		if (event.button || !event.isPrimary || !(event.target instanceof HTMLCanvasElement)) return;
		const isBaseline = event.shiftKey || model.picksBaseline;
		const anchor = (isBaseline ? undefined : surface.oppositeEnd?.(event)) ?? surface.timeAt(event);
		drag = {x: event.clientX, y: event.clientY, anchor, isBaseline, hasMoved: false, before: model.app.state};
		element.setPointerCapture(event.pointerId);
	});
	element.addEventListener('pointermove', (event) => {
		element.classList.toggle('on-end', surface.oppositeEnd?.(event) !== undefined);
		if (!drag || !event.isPrimary) return;
		drag.hasMoved ||= Math.hypot(event.clientX - drag.x, event.clientY - drag.y) >= LEAST_DRAG;
		if (drag.hasMoved) model.pick(surface.spanBetween(drag.anchor, surface.timeAt(event)), drag.isBaseline, true);
	});
	element.addEventListener('pointerup', (event) => {
		if (!drag || !event.isPrimary) return;
		const time = surface.timeAt(event);
		model.pick(drag.hasMoved ? surface.spanBetween(drag.anchor, time) : surface.spanOfClick(time), drag.isBaseline);
		drag = null;
	});
	// The browser took the gesture for scrolling.
	element.addEventListener('pointercancel', () => {
		if (drag) model.app.update({time: drag.before.time, compare: drag.before.compare});
		drag = null;
	});
}

/** @param {HTMLElement} element @param {TimeModel} model @param {TimeSurface} surface */
export function listenForWheel(element, model, surface) {
	let timer = 0;
	element.addEventListener('wheel', (event) => {
		const {visible} = model, sideways = event.shiftKey ? event.deltaX || event.deltaY : event.deltaX;
		if (event.ctrlKey || event.metaKey) model.zoom(2 ** (Math.min(Math.max(event.deltaY, -100), 100) / 100), surface.timeAt(event), true);
		else if (!event.shiftKey && Math.abs(event.deltaX) <= Math.abs(event.deltaY)) return;
		else model.show(spanWithin(visible[0] + spanLength(visible) * sideways / element.clientWidth, spanLength(visible), model.whole), true);
		event.preventDefault();
		// A pause ends the step of undo.
		clearTimeout(timer);
		timer = setTimeout(() => model.app.update({}), 300);
	}, {passive: false});
}

/** Moves the range, or only its end, by a fiftieth of what is in sight. @param {TimeModel} model @param {number} direction @param {boolean} onlyEnd */
function nudgeRange(model, direction, onlyEnd) {
	const {visible, whole} = model, {time} = model.app.state, grain = grainOfPixel(spanLength(visible) / 100, model.step);
	const stride = grain * Math.ceil(spanLength(visible) / 50 / grain);
	let span = snappedSpan(visible[0], visible[0] + 5 * stride, grain, whole);
	if (time && onlyEnd) span = [time[0], Math.min(Math.max(time[1] + direction * stride, time[0] + model.step), whole[1])];
	else if (time) span = spanWithin(time[0] + direction * stride, spanLength(time), whole);
	const isInSight = span[1] > visible[0] && span[0] < visible[1];
	model.app.update(isInSight ? {time: span} : {time: span, visible: spanWithin(span[0] - spanLength(visible) / 2, spanLength(visible), whole)});
}

/** @param {HTMLElement} element @param {TimeModel} model */
export function listenForTimeKeys(element, model) {
	element.addEventListener('keydown', (event) => {
		/** @type {Record<string, () => void>} */
		const actions = {
			'ArrowLeft': () => nudgeRange(model, -1, event.shiftKey),
			'ArrowRight': () => nudgeRange(model, 1, event.shiftKey),
			'+': () => model.zoom(0.5),
			'=': () => model.zoom(0.5),
			'-': () => model.zoom(2),
			'z': () => model.show(model.surroundings(model.app.state.time ?? model.whole)),
			'0': () => model.show(model.whole),
			'Escape': () => model.pick(null, false),
		};
		if (event.ctrlKey || event.metaKey || event.altKey || !actions[event.key]) return;
		event.preventDefault();
		event.stopPropagation();
		actions[event.key]();
	});
}
