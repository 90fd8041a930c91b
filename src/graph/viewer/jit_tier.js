// The marks of JIT tiers, as names/jit_tier.c knows them.

export const V8_PREFIX = /^(?:JS|LazyCompile|Function|InterpretedFunction):(?!:)(?:[~^+*]'?)?/;
export const DOTNET_TIER = /\[(?:QuickJitted|Optimized|MinOptJitted|Tier|Instrumented|PreJIT)[A-Za-z\d]*\]/;
const LATER_DOTNET_TIERS = new RegExp(`(?!^)${DOTNET_TIER.source}`, 'g');

/** The name that --merge-tiers gives. @param {string} name */
export const withoutTier = (name) =>
	name.replace(/(?!^)(?:_\[[01]\]|-liftoff|-turbofan)$/, '').replace(V8_PREFIX, 'JS:').replace(LATER_DOTNET_TIERS, '');

/** perf inject makes a module of each compilation, and --merge-tiers joins them. @param {import('./profile.js').Frame} frame */
export const moduleOfAllTiers = ({kind, name, module}) =>
	kind === 'jit' && module.startsWith('jitted-') && !name.startsWith('[') ? 'jitted-*.so' : module;
