// Puts the viewer in the place of the plain picture.
import {App} from './app.js';
import {addHtml, addSvg} from './dom.js';
import {INITIAL_STATE} from './state.js';
import {Viewer} from './viewer.js';

/**
 * @typedef {object} Opened
 * @property {import('./profile.js').Facts} facts
 * @property {import('./profile.js').Profile} profile
 * @property {boolean} [chart] Whether the page opens in time order.
 * @property {(app: App) => void} [mount] Called once the state has been read from the URL, before the first drawing.
 */

// Room for the controls and some rows, where the surrounding page takes its height from the graph.
const CONTROLS_HEIGHT = 170, LEAST_HEIGHT = 480, GREATEST_HEIGHT = 900;
// From this width a page opens with its table.
const WIDE_WINDOW = 1200;

/** @param {string} base64 */
function inflatePiece(base64) {
	const text = atob(base64), packed = new Uint8Array(text.length);
	for (let i = 0; i < text.length; i++) packed[i] = text.charCodeAt(i);
	const stream = /** @type {ReadableStream} */ (new Response(packed).body).pipeThrough(new DecompressionStream('deflate'));
	return new Response(stream).arrayBuffer();
}

/** @param {string} metadata Pieces that were deflated apart, with commas between them. */
async function inflate(metadata) {
	const pieces = await Promise.all(metadata.split(',').map(inflatePiece));
	const bytes = new Uint8Array(pieces.reduce((size, piece) => size + piece.byteLength, 0));
	let at = 0;
	for (const piece of pieces) {
		bytes.set(new Uint8Array(piece), at);
		at += piece.byteLength;
	}
	return bytes;
}

/** Returns the element for the viewer. @param {SVGSVGElement} svg @param {boolean} ownsDocument */
function replacePicture(svg, ownsDocument) {
	const height = Math.min(Math.max(Number(svg.getAttribute('height')) + CONTROLS_HEIGHT, LEAST_HEIGHT), GREATEST_HEIGHT);
	svg.querySelector('.picture')?.remove();
	svg.removeAttribute('viewBox');
	svg.setAttribute('height', String(height));
	svg.style.display = 'block';
	svg.style.width = '100%';
	const holder = addSvg(svg, 'foreignObject', {width: '100%', height: '100%'});
	if (ownsDocument) {
		// An <object> takes its height from the SVG's, which therefore must not depend on the window's.
		(window === top || svg.parentElement ? svg : holder).style.height = '100vh';
		svg.style.overflow = 'hidden';
		// Given only a width, it keeps the SVG's proportions, which in a narrow page would leave no room for the graph.
		if (innerWidth) svg.setAttribute('width', String(Math.min(innerWidth, Number(svg.getAttribute('width')))));
		return addHtml(holder, 'div', 'app');
	}
	// A shadow tree keeps out the styles and forms of the surrounding page.
	const host = addHtml(holder, 'div');
	host.style.cssText = 'all: initial !important; display: block !important; height: 100% !important';
	const shadow = host.attachShadow({mode: 'open'});
	addHtml(shadow, 'style', '', svg.querySelector('style')?.textContent ?? '');
	const scope = addHtml(shadow, 'div', 'coldflame');
	scope.style.height = '100%';
	return addHtml(scope, 'div', 'app');
}

/**
 * @param {(bytes: Uint8Array) => Opened | Promise<Opened>} open Reads the document's inflated <metadata>.
 * @param {SVGSVGElement | null} [svg] Needed unless it holds the running script.
 */
export async function startViewer(open, svg = document.currentScript?.closest('svg')) {
	// A browser too old to inflate the data keeps the plain picture.
	if (!svg || typeof DecompressionStream !== 'function') return;
	// Laying out a picture that is about to go would double the wait.
	svg.classList.add('unpacking');
	const parsed = document.readyState === 'loading' && new Promise((done) => document.addEventListener('DOMContentLoaded', done));
	const [{facts, profile, chart = false, mount}] = await Promise.all([inflate(svg.querySelector('metadata')?.textContent ?? '').then(open), parsed])
		.finally(() => svg.classList.remove('unpacking'));
	const ownsDocument = !svg.parentElement || svg.parentElement.id === 'coldflame-page';
	if (!svg.parentElement) document.title = facts.title;
	const element = replacePicture(svg, ownsDocument);
	const initial = {...INITIAL_STATE, bottomUp: facts.reverse, growsUp: facts.growsUp, chart,
		panel: Boolean(mount) && innerWidth >= WIDE_WINDOW};
	const viewer = new Viewer(element, (slots) => new App(facts, profile, initial, slots), ownsDocument);
	mount?.(viewer.app);
	viewer.app.enter(viewer.app.state, false);
}
