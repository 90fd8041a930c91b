// The viewer's arithmetic, without a browser. node --test runs it too.
const assert = require('node:assert/strict');
const {execFileSync} = require('node:child_process');
const {createHash} = require('node:crypto');
const {test} = require('node:test');
const {inflateMetadata} = require('./metadata.cjs');

const TESTDATA = `${__dirname}/../../../testdata`;
const CAPTURE = [`${TESTDATA}/fp.data`, '-s', `${TESTDATA}/symbols`];
const MODULES = ['box', 'command', 'graph', 'graph_data', 'header', 'names', 'saving', 'search', 'shape', 'state', 'view', 'wording'];
const loading = Promise.all(MODULES.map((name) => import(`../../graph/viewer/${name}.js`))).then((all) => Object.assign({}, ...all));
const coldflame = (words, input) => execFileSync(process.env.COLDFLAME, words, {input, stdio: 'pipe', maxBuffer: Infinity}).toString();

function graphOf(viewer, inputs, text, changes = {}) {
	const svg = coldflame(['svg', ...inputs, '-o', '-'], text);
	const {profile} = viewer.readGraphData(inflateMetadata(svg));
	return new viewer.Graph(profile, new viewer.Shape(profile, {...viewer.INITIAL_STATE, ...changes}));
}

const figuresByName = (graph) => Object.fromEntries([...graph.functions.values()].map(({frame, self, total}) => [frame.name, [self[0], total[0]]]));

test('a recursive function counts once, and a marker gives its time to the function above', async () => {
	const viewer = await loading, graph = graphOf(viewer, ['-'], 'a;f;b;f 3\na;f 4\na;b;[sleeping] 5\n');
	assert.deepEqual(figuresByName(graph), {a: [0, 12], f: [7, 7], b: [5, 8]});
	assert.deepEqual(graph.directCallers('f').map(({frame, total}) => [frame.name, total[0]]), [['a', 7], ['b', 3]]);
});

test('the box of all calls of a recursive function has its whole self weight', async () => {
	const viewer = await loading, graph = graphOf(viewer, ['-'], 'a;f;f 3\na;f 1\na 4\n');
	const box = viewer.functionBox(viewer.topDownRoot(graph, true), graph.shape.findFunction('f', ''), 'callers', null);
	assert.match(viewer.describeBox(box, 0), /self [^;]*50\.00%/);
});

test('reshaping gives the stacks of the command that it shows', async () => {
	const viewer = await loading;
	const odd = "m;it's (a|b)*;x 1\nm;ns::f<int>;ns::f<long>;k_[k] 2\nm;JS:*g /a/b.js:1;JS:~g /a/b.js:1;i_[i] 4\nm 8\nm;r;x;r;r 16\n";
	const cases = [
		[['-'], odd, {focus: ["it's (a|b)*"]}], [['-'], odd, {hide: ['m', 'x'], collapse: true}],
		[['-'], odd, {shortNames: true, collapse: true, focus: ['f']}], [['-'], odd, {mergeTiers: true, shortNames: true, collapse: true}],
		[CAPTURE, '', {hideKind: ['kernel', 'inlined'], shortNames: true}], [CAPTURE, '', {hideKind: ['library'], focus: ['scan_index']}],
		[CAPTURE, '', {hideModule: ['libc.so.6'], hide: ['main']}],
	];
	for (const [inputs, text, changes] of cases) {
		const graph = graphOf(viewer, inputs, text, changes);
		const words = viewer.reshapingWords(graph.profile.frames, {...viewer.INITIAL_STATE, ...changes});
		const lines = (folded) => folded.replace(/_\[[kij]\]/g, '').split('\n').sort();
		assert.deepEqual(lines(viewer.foldedText(viewer.topDownRoot(graph, false))), lines(coldflame(['fold', ...inputs, ...words], text)), words.join(' '));
	}
});

test('a quoted word reaches a command as it is', async () => {
	const {shellQuoted} = await loading;
	for (const word of ["it's", '^a\\.b$', '$(echo x) `y`', '', '~', '*'])
		assert.equal(execFileSync('sh', ['-c', `printf %s ${shellQuoted(word)}`]).toString(), word);
});

test('callers are weighed by total time once a function is zoomed into', async () => {
	const viewer = await loading, graph = graphOf(viewer, ['-'], 'rare;f 1\noften;f 2\noften;f;g 97\n');
	const widths = (upZoom) => viewer.viewOf(graph, {...viewer.INITIAL_STATE, upZoom}, true).zoom.box.children.map((box) => [box.name, box.total(0)]);
	assert.deepEqual(widths([]), [['f', 3], ['g', 97]]);
	assert.deepEqual(widths(['f']), [['often', 99], ['rare', 1]]);
});

test('the state survives a URL, and what does not fit is refused', async () => {
	const {INITIAL_STATE, stateFromHash, stateToHash} = await loading;
	const state = {...INITIAL_STATE, zoom: ['a&b=c', '%"#'], search: '[x', time: [1, 2], event: 'cycles', compare: 'rest', collapse: true};
	assert.deepEqual(stateFromHash(stateToHash(state, INITIAL_STATE), INITIAL_STATE), {state, isWhole: true});
	for (const hash of ['#zoom=0.1', '#zoom=[1]', '#time=[2,1]', '#constructor=1', '#hide={'])
		assert.deepEqual(stateFromHash(hash, INITIAL_STATE), {state: INITIAL_STATE, isWhole: false});
});

test('the modules can be joined into one script, for the SVG and for the page', () => {
	for (const format of ['svg', 'html']) {
		const script = coldflame(['svg', ...CAPTURE, '--format', format, '-o', '-']).match(/<script><!\[CDATA\[([^]*?)\]\]><\/script>/)[1];
		assert.doesNotThrow(() => new Function(script));
	}
});

test('a differential that leaves calls out has exact figures for both sides', async () => {
	const viewer = await loading, noise = (i) => createHash('sha512').update(String(i)).digest('base64');
	const scattered = Array.from({length: 40000}, (_, i) => `m;${noise(i)};f 1 2\n`).join('');
	const svg = coldflame(['diff', '-', '--scale=none', '--format', 'svg', '-o', '-'], `m;wide 900000 900000\n${scattered}`);
	const {profile} = viewer.readGraphData(inflateMetadata(svg));
	const graph = new viewer.Graph(profile, new viewer.Shape(profile, viewer.INITIAL_STATE));
	const {self, total} = graph.functions.get(graph.shape.findFunction('f', ''));
	assert.ok(profile.parent.length < 100);
	assert.deepEqual([self[2], total[2], self[0], total[0]], [40000, 40000, 80000, 80000]);
});
