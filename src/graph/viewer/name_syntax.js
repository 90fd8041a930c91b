// Finds the parts of a readable name. It must agree with names/name_syntax.c.
import {DOTNET_TIER} from './jit_tier.js';

/** @typedef {{start: number, end: number, hasArguments: boolean}} NamePart */

const WORD = '[\\w$\\x80-\\uffff]';
const sticky = (/** @type {string} */ source) => new RegExp(source, 'y');
const OPERATOR = sticky(`(?<!${WORD})operator(?:\\(\\)|\\[\\]|<=>|<<=?|>>=?|->\\*?|[<>]=?|[-+*/%^&|~!=,]+|` +
	`(?: ${WORD}(?:${WORD}|[:*&])*)+(?:\\[\\])?)`);
const AFTER_WORD = sticky(`(?<=${WORD}).`);
const TURBOFISH = sticky('::<(?!impl |lambda|init>|clinit>|unnamed)');
const NO_ARGUMENTS = sticky(`\\[\\]|${DOTNET_TIER.source}`);
const DOTTED_SUFFIX = sticky(`\\.(?:\\d|(?:isra|constprop|part|cold|llvm|lto_priv|__uniq|localalias|abi0|so)(?!${WORD}))`);
const SEPARATOR = sticky(`::| const::|[./](?!\\d)(?=${WORD}|[(<])`);
const TAG = sticky(`(?:${WORD}|-)*:(?!:)`);

/** How many characters match at that place. @param {RegExp} pattern @param {string} name @param {number} at */
function matchSize(pattern, name, at) {
	pattern.lastIndex = at;
	return pattern.test(name) ? pattern.lastIndex - at : 0;
}

/** @param {string} name */
export const operatorSize = (name, at = 0) => name[at] === 'o' ? matchSize(OPERATOR, name, at) : 0;
/** @param {string} name @param {number} at */
const separatorSize = (name, at) => matchSize(DOTTED_SUFFIX, name, at) ? 0 : matchSize(SEPARATOR, name, at);

/** Just past the bracket that closes the one at `at`, or Infinity. @param {string} name @param {number} at */
function groupEnd(name, at) {
	let brackets = 0, angles = 0;
	while (at < name.length) {
		const operator = operatorSize(name, at), character = name[at];
		at += operator || 1;
		if (operator) continue;
		if ('([{'.includes(character)) brackets++;
		else if (')]}'.includes(character) && brackets) brackets--;
		else if (character === '<' && !brackets) angles++;
		else if (character === '>' && !brackets && name[at - 2] !== '-') angles--;
		if (!brackets && !angles) return at;
	}
	return Infinity;
}

/**
 * The bracket that opens template arguments, if those start at `at`; else 0.
 * @param {string} name @param {number} at @param {boolean} followsOperator
 */
function argumentsBracket(name, at, followsOperator) {
	if (name[at] === ':' && matchSize(TURBOFISH, name, at)) return at + 2;
	if (followsOperator && name.startsWith('< <', at - 1)) return at + 1;
	if (name[at] !== '<' && name[at] !== '[') return 0;
	return (followsOperator || matchSize(AFTER_WORD, name, at)) && !matchSize(NO_ARGUMENTS, name, at) ? at : 0;
}

/** @param {string} name */
export function withoutTemplates(name) {
	let kept = '', followsOperator = false;
	for (let at = 0; at < name.length;) {
		const bracket = argumentsBracket(name, at, followsOperator), operator = operatorSize(name, at);
		const end = bracket ? groupEnd(name, bracket) : at + (operator || 1);
		if (end === Infinity) return kept + name.slice(at);
		if (!bracket) kept += name.slice(at, end);
		followsOperator = bracket ? name[bracket] === '[' : operator > 0;
		at = end;
	}
	return kept;
}

/** @param {string} name @param {number} start @returns {NamePart} */
function readNamePart(name, start) {
	const afterOperator = start + operatorSize(name, start), part = {start, end: afterOperator, hasArguments: false};
	while (part.end < name.length) {
		const at = part.end, bracket = argumentsBracket(name, at, at > start && at === afterOperator);
		if (bracket) {
			part.hasArguments = true;
			part.end = Math.min(groupEnd(name, bracket), name.length);
		} else if ('([{<'.includes(name[at])) {
			const end = Math.min(groupEnd(name, at), name.length);
			if (at > start && '(['.includes(name[at]) && !separatorSize(name, end)) break;
			part.end = end;
		} else if (at > start && (separatorSize(name, at) || ' @'.includes(name[at]) || matchSize(DOTTED_SUFFIX, name, at))) {
			break;
		} else {
			part.end++;
		}
	}
	return part;
}

/** @param {string} name @param {number} at */
function readNameWord(name, at) {
	const parts = [];
	for (;;) {
		const part = readNamePart(name, at), separator = separatorSize(name, part.end);
		parts.push(part);
		at = part.end + separator;
		if (!separator || at === name.length) return {parts, last: part};
	}
}

/** The names between "::", "." or "/". A return type may be before them, and parameters or a place after. @param {string} name */
export function splitName(name) {
	const first = readNameWord(name, 0);
	let word = first;
	while (name[word.last.end] === ' ') word = readNameWord(name, word.last.end + 1);
	const {parts, last} = name[word.last.end] === '(' ? word : first;
	const hasTag = parts.some(({start, end}) => matchSize(TAG, name, start) && start + matchSize(TAG, name, start) <= end);
	return hasTag || (parts.length > 1 && name[last.start - 1] === '/') ? [{...parts[0], end: last.end}] : parts;
}
