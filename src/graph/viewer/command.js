// The command that gives what the viewer shows.
import {HIDDEN_KINDS, isListed} from './shape.js';

/** @param {string} word */
export const shellQuoted = (word) => /^[\w@%+:,./-][\w@%+=:,./-]*$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;

/** A regular expression for that text and no other. @param {string} text */
export const exactPattern = (text) => `^${text.replace(/[\\^$.|?*+()[\]{}]/g, '\\$&')}$`;

/** @param {import('./profile.js').Frame[]} frames As they were before reshaping. @param {import('./state.js').State} state */
export function reshapingWords(frames, state) {
	// The options match names before they are merged, so one that is shown may stand for several.
	/** @param {string[]} names */
	const givenNames = (names) => {
		const found = new Set(frames.filter((frame) => isListed(names, frame, state)).map((frame) => frame.name));
		return found.size ? [...found] : names;
	};
	/** @param {string} option @param {string[]} names */
	const each = (option, names) => names.flatMap((name) => [option, exactPattern(name)]);
	const words = [...each('--focus', givenNames(state.focus)), ...each('--hide', givenNames(state.hide)), ...each('--hide-module', state.hideModule)];
	const kinds = Object.keys(HIDDEN_KINDS).filter((kind) => state.hideKind.includes(kind));
	if (kinds.length) words.push('--hide-kind', kinds.join());
	if (state.collapse) words.push('--collapse-recursion');
	if (state.shortNames) words.push('--short-names');
	if (state.mergeTiers) words.push('--merge-tiers');
	return words;
}

/** @param {import('./app.js').App} app */
export function commandLine(app) {
	const words = [...app.facts.command ?? [], ...app.wordSources.flatMap((source) => source()), ...app.commandWords()];
	return words.map(shellQuoted).join(' ');
}
