// Shorter forms of a function's name.

// Patterns that mean the same here and to --rename, each with its replacement.
export const TIER_RENAMES = [
	['^(JS|LazyCompile|Function|InterpretedFunction):[~^+*]?', 'JS:'],
	['\\[(QuickJitted|Optimized|MinOptJitted|Tier|Instrumented|PreJIT).*$', ''],
];
const TIER_PATTERNS = TIER_RENAMES.map(([pattern]) => new RegExp(pattern));

/** @param {string} name */
export const withoutTier = (name) => TIER_PATTERNS.reduce((rest, pattern, i) => rest.replace(pattern, TIER_RENAMES[i][1]), name);

/** @param {string} name */
function withoutTemplates(name) {
	let kept = '', depth = 0;
	for (const [token] of name.matchAll(/operator ?(?:<=>|<<=?|>>=?|->\*?|[<>]=?)|->|[^]/g)) {
		if (token === '<' && (depth || /[\w>=]$/.test(kept))) depth++;
		else if (token === '>' && depth) depth--;
		else if (!depth) kept += token;
	}
	return depth ? name : kept;
}

/** @param {string} name */
const withoutNamespaces = (name) => name.replace(/^.*::(?=[\w~])/, '');
/** @param {string} name */
const withoutPaths = (name) => name.replace(/[^\s([]*\/(?=[\w.])/g, '');

const SHORTENINGS = [withoutTemplates, withoutNamespaces, withoutPaths];

/** @param {string} name */
export const shortName = (name) => SHORTENINGS.reduce((rest, shorten) => shorten(rest), name);

/** Drops what matters least first, so that the function's own name is cut last. @param {string} name @param {number} room */
export function fitName(name, room) {
	for (const shorten of SHORTENINGS) if (name.length > room) name = shorten(name);
	return name.length > room ? [...name].slice(0, room - 1).join('') + '…' : name;
}
