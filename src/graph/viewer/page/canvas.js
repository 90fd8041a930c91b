// Draws on canvases in the page's colours.

/** Sizes and clears it; the context counts in CSS pixels. @param {HTMLCanvasElement} canvas @param {number} width @param {number} height */
export function clearedCanvas(canvas, width, height) {
	canvas.width = Math.round(width * devicePixelRatio);
	canvas.height = Math.round(height * devicePixelRatio);
	canvas.style.width = `${width}px`;
	canvas.style.height = `${height}px`;
	const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext('2d'));
	context.scale(devicePixelRatio, devicePixelRatio);
	context.font = '11px system-ui, sans-serif';
	context.textBaseline = 'middle';
	return context;
}

/** @param {Element} element */
export function canvasColors(element) {
	const style = getComputedStyle(element);
	const names = ['paper', 'ink', 'faint', 'accent', 'running', 'waiting', 'matching', 'unmatched'];
	return Object.fromEntries(names.map((name) => [name, style.getPropertyValue(`--${name}`)]));
}

/**
 * Calls `draw` at most once a frame, after the element's size or the colour scheme changes, or the returned function is called.
 * @param {Element} element @param {() => void} draw
 */
export function redrawer(element, draw) {
	let isDue = false;
	const redraw = () => {
		if (isDue) return;
		isDue = true;
		requestAnimationFrame(() => {
			isDue = false;
			draw();
		});
	};
	new ResizeObserver(redraw).observe(element);
	matchMedia('(prefers-color-scheme: dark)').addEventListener('change', redraw);
	return redraw;
}

/** Keeps the last result while the key, compared as JSON, stays the same. @template T */
export class LastResult {
	constructor() {
		this.key = '';
		/** @type {T | undefined} */
		this.value = undefined;
	}

	/** @param {unknown[]} parts @param {() => T} compute */
	get(parts, compute) {
		const key = JSON.stringify(parts);
		if (key !== this.key) this.value = compute();
		this.key = key;
		return /** @type {T} */ (this.value);
	}
}
