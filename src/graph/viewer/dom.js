// Makes elements, in an HTML or an SVG document. Names only ever become text nodes.

const HTML_NAMESPACE = 'http://www.w3.org/1999/xhtml';
export const SVG_NAMESPACE = 'http://www.w3.org/2000/svg';

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Element | ShadowRoot} parent
 * @param {Tag} tag
 * @param {string} [className]
 * @param {string} [text]
 */
export function addHtml(parent, tag, className = '', text = '') {
	const element = /** @type {HTMLElementTagNameMap[Tag]} */ (document.createElementNS(HTML_NAMESPACE, tag));
	if (className) element.className = className;
	element.textContent = text;
	return parent.appendChild(element);
}

/** @param {Element} parent @param {string} tag @param {Record<string, string | number>} [attributes] */
export function addSvg(parent, tag, attributes = {}) {
	const element = document.createElementNS(SVG_NAMESPACE, tag);
	for (const name in attributes) element.setAttribute(name, String(attributes[name]));
	return parent.appendChild(element);
}

/** @param {Element} parent @param {string} label @param {() => void} action @param {string} [className] */
export function addButton(parent, label, action, className = '') {
	const button = addHtml(parent, 'button', className, label);
	button.type = 'button';
	button.addEventListener('click', action);
	return button;
}

/** @param {number} color */
export const cssColor = (color) => '#' + color.toString(16).padStart(6, '0');
