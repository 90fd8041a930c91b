// The viewer shortens names as the program does. Needs no browser. Prints TAP.
const assert = require('node:assert/strict');
const {execFileSync} = require('node:child_process');
const {rows} = require('../names/short_names.json');

// The same ones each time, from the pieces that the parsers look for.
function oddNames(count) {
	const pieces = [...'<>()[]{}.:/ -@~*aB1é', '::', '::', 'operator', 'JS:', 'py::', ' const::', ' as ', 'get ', 'func1', '[Tier1]', '.cold'];
	let seed = 1;
	const below = (limit) => (seed = seed * 48271 % 2147483647) % limit;
	const names = Array.from({length: count}, () => Array.from({length: 1 + below(9)}, () => pieces[below(pieces.length)]).join(''));
	return names.map((name) => name.trim()).filter((name) => /^[^[]/.test(name));
}

function folded(names, ...options) {
	const input = names.map((name, i) => `n${i};${name};end 1\n`).join('');
	const lines = execFileSync(process.env.COLDFLAME, ['fold', '-q', '-', ...options], {input}).toString().trim().split('\n');
	const byRoot = new Map(lines.map((line) => line.split(';')));
	return names.map((_, i) => byRoot.get(`n${i}`));
}

const tests = {
	'each step is as in the table'({shortenName}) {
		for (const [name, ...forms] of rows) assert.deepEqual(forms.map((_, step) => shortenName(name, step)), forms);
	},
	'a label is the longest form that fits'({fitName}) {
		for (const row of rows)
			for (let room = 3; room < 70; room++)
				assert.equal(fitName(row[0], room), row.find((form) => form.length <= room) ?? `${row[4].slice(0, room - 1)}…`);
	},
	'odd names come out as from the program'({shortName, withoutTier}) {
		const names = oddNames(20000), read = folded(names);
		for (const [option, change] of [['--short-names', shortName], ['--merge-tiers', withoutTier]])
			for (const [i, name] of folded(names, option).entries()) assert.equal(change(read[i]), name, `${option} ${read[i]}`);
	},
};

(async () => {
	const viewer = {...await import('../../graph/viewer/names.js'), ...await import('../../graph/viewer/jit_tier.js')};
	console.log(`1..${Object.keys(tests).length}`);
	for (const [number, [name, test]] of Object.entries(tests).entries()) {
		try {
			test(viewer);
			console.log(`ok ${number + 1} ${name}`);
		} catch (error) {
			console.log(`not ok ${number + 1} ${name}\n${error.stack.replace(/^/gm, '# ')}`);
		}
	}
})();
