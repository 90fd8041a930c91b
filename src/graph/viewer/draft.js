// Paints a chart's boxes on a canvas, which during a drag is several times as fast as an element for each.
import {addHtml, addSvg} from './dom.js';

/** @typedef {{x: number, y: number, width: number, height: number}} Outline */
/** @typedef {{outline: Outline, fill: string, label?: {x: number, y: number, text: string}}} Drawing Of one box. */
/** @typedef {{fill: string, opacity: number, stroke: string, strokeWidth: number, ink: string, font: string}} DraftStyle */

export class Draft {
	/** @param {Element} svg Its content is replaced. */
	constructor(svg) {
		svg.replaceChildren();
		this.svg = svg;
		this.holder = addSvg(svg, 'foreignObject');
		this.canvas = addHtml(this.holder, 'canvas', 'draft');
		this.context = /** @type {CanvasRenderingContext2D} */ (this.canvas.getContext('2d'));
		/** @type {Map<string, DraftStyle>} */
		this.styles = new Map();
	}

	/** What the style sheet makes of a box with these classes. @param {string} classes @returns {DraftStyle} */
	readStyle(classes) {
		const group = addSvg(this.svg, 'g', {class: classes});
		const rect = getComputedStyle(addSvg(group, 'rect', {fill: 'none'})), text = getComputedStyle(addSvg(group, 'text'));
		const style = {
			fill: rect.fill, opacity: Number(rect.fillOpacity), stroke: rect.stroke, strokeWidth: parseFloat(rect.strokeWidth),
			ink: text.fill, font: `${text.fontStyle} ${text.fontSize} ${text.fontFamily}`,
		};
		group.remove();
		this.styles.set(classes, style);
		return style;
	}

	/** Makes it cover a band of the chart. @param {number} top @param {number} width @param {number} height */
	clear(top, width, height) {
		const {canvas, holder, context} = this;
		for (const [name, value] of Object.entries({y: top, width, height})) holder.setAttribute(name, String(value));
		canvas.width = Math.round(width * devicePixelRatio);
		canvas.height = Math.round(height * devicePixelRatio);
		context.scale(devicePixelRatio, devicePixelRatio);
		context.translate(0, -top);
	}

	/** @param {string} classes @param {Drawing[]} drawings */
	paint(classes, drawings) {
		const {context} = this, style = this.styles.get(classes) ?? this.readStyle(classes);
		context.globalAlpha = style.opacity;
		context.strokeStyle = style.stroke;
		context.lineWidth = style.strokeWidth;
		for (const {outline: {x, y, width, height}, fill} of drawings) {
			context.fillStyle = style.fill === 'none' ? fill : style.fill;
			context.fillRect(x, y, width, height);
			if (style.stroke !== 'none') context.strokeRect(x, y, width, height);
		}
		context.globalAlpha = 1;
		context.fillStyle = style.ink;
		context.font = style.font;
		for (const {label} of drawings) if (label) context.fillText(label.text, label.x, label.y);
	}
}
