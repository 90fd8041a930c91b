// Shorter forms of a function's name. They must agree with names/short_name.c, and one table tests both.
import {V8_PREFIX} from './jit_tier.js';
import {operatorSize, splitName, withoutTemplates} from './name_syntax.js';

const [WITHOUT_TEMPLATES, WITHOUT_PATHS, OWN_NAME_ONLY] = [0, 2, 3];
const ANONYMOUS = /^(?:(?:func|gowrap|deferwrap|\$_)\d|\{|[<']lambda)/;

/** @param {string} text @param {string} character */
const afterLast = (text, character) => text.slice(text.lastIndexOf(character) + 1);

/** @param {string} name @param {string} tag @param {RegExp} functionPattern @param {number} step */
function shortScriptName(name, tag, functionPattern, step) {
	if (step < WITHOUT_PATHS) return name;
	const own = name.slice(tag.length).match(functionPattern)?.[0] ?? '', place = tag.length + own.length + 1;
	const file = afterLast(name.slice(place), '/');
	return step === WITHOUT_PATHS ? name.slice(0, place) + file : own || file;
}

/** @param {string} owner @param {boolean} hasArguments @param {string} member */
function isClassOf(owner, hasArguments, member) {
	if (owner === 'std' || owner.startsWith('(anonymous ')) return false;
	return hasArguments || operatorSize(member) > 0 || member.startsWith('~') || /[A-Z(<]/.test(owner);
}

/** Of Rust's "<a::Type as b::Trait>" and "<impl b::Trait for a::Type>", only "Type". @param {string} part */
function shortClassName(part) {
	const plain = withoutTemplates(part);
	if (!/^<.*>$/s.test(plain)) return plain;
	const type = plain.slice(1, -1).split(' as ')[0].replace(/^(?:.*? for |impl )/s, '');
	return /[([]/.test(type) ? type : afterLast(type, ':');
}

/** @param {string} text */
const withoutFolders = (text) => text.replace(/[^ (]+/g, (word) => /[.:]/.test(afterLast(word, '/')) ? afterLast(word, '/') : word);

/** @param {string} name @param {number} step */
function shortQualifiedName(name, step) {
	const parts = splitName(name), texts = parts.map(({start, end}) => name.slice(start, end));
	let own = parts.length - 1;
	const {end} = parts[own], keepsRest = step < OWN_NAME_ONLY || /^ [A-Za-z][^:]*$/.test(name.slice(end));
	while (own && (ANONYMOUS.test(texts[own]) || ANONYMOUS.test(texts[own - 1]))) own--;
	const {start} = parts[own], owner = parts[own - 1];
	const hasClass = step < OWN_NAME_ONLY && own && isClassOf(texts[own - 1], owner.hasArguments, texts[own]);
	const prefix = hasClass ? shortClassName(texts[own - 1]) + name.slice(owner.end, start) : '';
	const kept = withoutTemplates(name.slice(start, keepsRest ? name.length : end));
	return prefix + (step >= WITHOUT_PATHS && !operatorSize(kept) ? withoutFolders(kept) : kept);
}

/** @param {string} name @param {number} step as in enum shortening */
export function shortenName(name, step) {
	const v8Tag = name.match(V8_PREFIX)?.[0];
	if (v8Tag) return shortScriptName(name, v8Tag, /^(?:[gs]et [^ /]*(?= )|[^ ]*)/, step) || name;
	if (/^py::[^:]*:(?!:)/.test(name)) return shortScriptName(name, 'py::', /^[^:]*/, step) || name;
	if (/^(?:\[|RegExp:)/.test(name)) return name;
	return (step === WITHOUT_TEMPLATES ? withoutTemplates(name) : shortQualifiedName(name, step)) || name;
}

/** The name that --short-names gives. @param {string} name */
export const shortName = (name) => shortenName(name, WITHOUT_PATHS);
/** @param {string} name */
export const ownNameOf = (name) => shortenName(name, OWN_NAME_ONLY);

/** Labels are fitted at each redraw. @type {Map<string, string[]>} */
const knownForms = new Map();

/** The longest form that fits, or else the function's own name with an ellipsis. @param {string} name @param {number} room */
export function fitName(name, room) {
	if (name.length <= room) return name;
	const forms = knownForms.get(name) ?? [];
	knownForms.set(name, forms);
	for (let step = WITHOUT_TEMPLATES; step <= OWN_NAME_ONLY; step++) {
		forms[step] ??= shortenName(name, step);
		if (forms[step].length <= room) return forms[step];
	}
	return [...forms[OWN_NAME_ONLY]].slice(0, room - 1).join('') + '…';
}
