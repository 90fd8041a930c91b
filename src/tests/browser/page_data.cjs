// What a page holds, read by the page's own modules without a browser. Prints TAP.
const assert = require('node:assert/strict');
const {spawnSync} = require('node:child_process');
const fs = require('node:fs');
const {
	coldflame, dataOf, folder, INPUTS, OTHER_SERVER, randomChoice, readPage, runAsJson, runTests, seeded, SERVER, SHOP, TESTDATA,
	viewerModule, WAIT, writeCapture, writePage,
} = require('./page_inputs.cjs');

const BURST = `${TESTDATA}/burst.data.xz`, WHOLE = {event: null, from: null, to: null, threads: null};

const sum = (values) => values.reduce((total, value) => total + value, 0);
const warningsOf = (...words) => spawnSync(process.env.COLDFLAME, words, {cwd: folder, encoding: 'utf8'}).stderr;
const assertClose = (actual, expected, what) => assert.ok(Math.abs(actual - expected) <= 1e-8 * expected, `${what}: ${actual} is not ${expected}`);

function stacksOf({frames, parent, frame, weight}) {
	const paths = [[]], stacks = {};
	for (let node = 1; node < parent.length; node++) {
		const path = (paths[node] = [...paths[parent[node]], frames[frame[node]].name]).join(';');
		if (weight[node]) stacks[path] = (stacks[path] ?? 0) + weight[node];
	}
	return stacks;
}

function foldedStacks(words) {
	const {stdout} = spawnSync(process.env.COLDFLAME, ['fold', '-q', ...words], {cwd: folder, encoding: 'utf8'});
	return Object.fromEntries([...stdout.matchAll(/^(.*) (\d+)$/gm)].map(([, stack, weight]) => [stack, Number(weight)]));
}

async function assertSelectionsEqualFold(recording, rounds) {
	const {profileOf, selectionOf} = await viewerModule('page/selection'), {selectionWords} = await viewerModule('page/selection_words');
	const random = seeded(7), {inputs, options} = recording.command;
	for (let round = 0; round < rounds; round++) {
		const selection = selectionOf(recording, randomChoice(recording, random));
		const words = [...inputs, ...options, ...selectionWords(recording, selection)];
		assert.deepEqual(stacksOf(profileOf(recording, selection)), foldedStacks(words), words.join(' '));
	}
}

// The verdicts on nodes that have any, by the samples on both sides.
const verdictsOf = ({verdicts, samples, before}) =>
	[...verdicts.keys()].filter((node) => verdicts[node]).map((node) => [verdicts[node], samples[node], before.samples[node]].join()).sort();

async function assertEqualsDiff(recording, selection, other, words) {
	const {compareRanges} = await viewerModule('page/compare'), {SMALL} = await viewerModule('profile');
	const comparison = compareRanges(recording, selection, other), report = JSON.parse(coldflame('diff', '--json', ...words));
	const expected = [...report.regressions, ...report.improvements];
	assert.equal(comparison.scale.isSteady ? 'steady' : 'share', report.scale);
	assertClose(comparison.scale.factor, report.scale_factor, 'scale');
	assert.deepEqual(comparison.changes.map(({name}) => name).sort(), expected.map(({name}) => name).sort());
	assert.equal(comparison.frames.filter(({verdict}) => verdict === SMALL).length, report.small_changes);
	for (const {name, after, pValue} of comparison.changes) {
		const change = expected.find((listed) => listed.name === name);
		assert.equal(after, change.after);
		assertClose(pValue, change.p_value, `p of ${name}`);
	}
	coldflame('diff', ...words, '-o', 'diff.svg');
	assert.deepEqual(verdictsOf(comparison), verdictsOf((await viewerModule('graph_data')).readGraphData(dataOf(`${folder}/diff.svg`)).profile));
	return report;
}

const tests = {
	async 'every stack of a selection has the weight that fold gives it, to the nanosecond'() {
		for (const name of ['waits', 'filters', 'inputs that share a thread id'])
			await assertSelectionsEqualFold(await readPage(writePage(...INPUTS[name]())), 12);
	},
	async 'the page and the graph know the weight of the stacks that joining changes'() {
		const words = [`${TESTDATA}/short-dwarf.data.xz`, SHOP].flat(), plain = foldedStacks([...words, '--no-join']);
		const expected = Object.entries(foldedStacks(words)).map(([stack, weight]) => [stack, weight - (plain[stack] ?? 0)])
			.filter(([stack, gain]) => gain && !stack.includes('[truncated]'));
		assert.ok(expected.length);
		const page = (await viewerModule('page/selection')).profileOf(await readPage(writePage(...words)), WHOLE);
		coldflame('svg', ...words, '-o', 'joined.svg');
		const {profile} = (await viewerModule('graph_data')).readGraphData(dataOf(`${folder}/joined.svg`));
		for (const {joined, ...rest} of [page, profile])
			assert.deepEqual(stacksOf({...rest, weight: joined.map((weight) => weight * rest.quantity.unit)}), Object.fromEntries(expected));
	},
	async 'a page has every event, and the waits'() {
		const {events} = await readPage(writePage(WAIT, '--off-cpu'));
		assert.deepEqual(events.map(({words, isWait}) => [words.join(' '), isWait]), [['--off-cpu', true],
			['--event cpu-clock/freq=999/u', false], ['--event context-switches/period=1/', false], ['--wall', false],
			['--event cpu-clock/freq=999/u --latency', false]]);
	},
	async 'the time of day follows from the clock data of the capture'() {
		// Sampling starts 3 s after the moment at which perf read both clocks.
		const page = writePage(writeCapture('clock.data', `capture = Capture().event(flags=[USE_CLOCKID])
capture.features[29] = capture.pack("IIQQ", 1, 1, 1_700_000_000_250_000_000, 5 * 10**9)
for i in range(10): capture.sample(at(0), time=8 * 10**9 + i * 10**8)`));
		assert.equal(Math.round((await readPage(page)).wallClock), Date.parse('2023-11-14T22:13:23.250Z'));
		assert.equal((await readPage(writePage(WAIT))).wallClock, null);
	},
	async 'threads that share an id are one, with both names'() {
		const {threads} = await readPage(writePage(SERVER, OTHER_SERVER));
		assert.deepEqual(threads.map(({tid, name}) => [tid, name]), [[7, 'server'], [8, 'proxy, worker'], [9, 'logger'], [11, 'proxy']]);
	},
	async 'a page says why it has no times'() {
		const {step, notes} = await readPage(writePage(`${TESTDATA}/fp.data`, BURST, '--time', '10%,60%'));
		assert.equal(step, 0);
		assert.match(notes.join(), /range lies differently in each input/);
	},
	async 'timeline and batch write the page, with the bursts of timeline'() {
		coldflame('timeline', BURST, ...SHOP, '-o', 'timeline.html');
		fs.copyFileSync(BURST, `${folder}/burst.data.xz`);
		coldflame('batch', 'burst.data.xz', ...SHOP, '--format', 'html,cfp', '--out-dir', 'out');
		const [burst] = JSON.parse(coldflame('timeline', '--json', BURST, ...SHOP)).bursts;
		for (const file of ['timeline.html', ...fs.readdirSync(`${folder}/out`).filter((name) => /^burst.*html$/.test(name)).map((name) => `out/${name}`)]) {
			const recording = await readPage(`${folder}/${file}`), [{from, to, name}] = recording.bursts;
			assert.equal(name, burst.function);
			assert.ok(from <= burst.from * 1e9 && burst.to * 1e9 < to && to - from < (burst.to - burst.from) * 1e9 + 2 * recording.step);
			await assertSelectionsEqualFold(recording, 1);
		}
	},
	async 'lines have the shares of top --by line, also with focus and hiding'() {
		const {linesOf} = await viewerModule('page/line_shares'), {INITIAL_STATE} = await viewerModule('state');
		const {reshapingWords} = await viewerModule('command'), recording = await readPage(writePage(BURST, ...SHOP));
		const [widest] = runAsJson('coldflame top', BURST, ...SHOP).functions;
		const functions = new Map(recording.frames.map((frame) => [`${frame.name} ${frame.module}`, frame]));
		for (const changes of [{}, {hide: [widest.name]}, {focus: [widest.name]}, {hideKind: ['library']}]) {
			const state = {...INITIAL_STATE, ...changes}, words = reshapingWords(recording.frames, state)
				// With --by line, a pattern is matched against the name and its line.
				.map((word) => word.replace(/\$$/, '( |$$)'));
			const shown = [...functions.values()].flatMap((frame) => {
				const {lines, whole} = linesOf(recording, state, frame);
				return lines.map(({file, line, self, total}) =>
					[`${frame.name} ${file.split('/').at(-1)}:${line}`, (self / whole).toFixed(9), (total / whole).toFixed(9)]);
			});
			const expected = runAsJson('coldflame top --by line', BURST, ...SHOP, ...words).functions.filter(({name}) => name.includes(':'));
			assert.ok(expected.length > (changes.focus ? 1 : 10));
			assert.deepEqual(shown.sort(), expected.map(({name, self, total}) => [name, self.toFixed(9), total.toFixed(9)]).sort(), words.join(' '));
		}
	},
	async 'in a comparison, the lines of a clone are those of its function'() {
		const {asCompared, linesOf} = await viewerModule('page/line_shares'), {alignByName} = await viewerModule('page/compare');
		const {INITIAL_STATE} = await viewerModule('state');
		const recording = await readPage(writePage(BURST, ...SHOP, '--rename', '^probe$=draw_widget.part.0'));
		const {lines, whole} = linesOf(asCompared(recording, alignByName(recording)), INITIAL_STATE, {name: 'draw_widget', module: 'shop'});
		const both = runAsJson('coldflame top', BURST, ...SHOP).functions.filter(({name}) => ['probe', 'draw_widget'].includes(name));
		assert.equal(both.length, 2);
		assertClose(sum(lines.map(({self}) => self)) / whole, sum(both.map(({self}) => self)), 'self');
	},
	async 'source text goes into the page only with --source'() {
		const text = fs.readFileSync(`${TESTDATA}/shop.c`, 'utf8').split('\n'), words = [BURST, ...SHOP, '--source-dir', TESTDATA];
		const sampled = (await readPage(writePage(...words, '--source'))).stacks.sites.filter(({file}) => file.endsWith('shop.c'));
		assert.ok(sampled.length > 10);
		for (const site of sampled) assert.equal(site.text, text[site.line - 1].trim().replaceAll('\t', ' '));
		assert.ok((await readPage(writePage(...words))).stacks.sites.every((site) => !site.text));
		assert.match(warningsOf('svg', ...words, '-o', 'page.html'), /--source-dir has no effect without --source/);
		assert.match(warningsOf('svg', ...words, '--source', '-o', 'page.svg'), /--source has no effect except on the format html/);
		assert.match(warningsOf('svg', SERVER, '--source', '-o', 'page.html'), /--source has no effect: no frame/);
		assert.match(warningsOf('diff', BURST, BURST, '--source', '-o', 'page.html'), /--source has no effect on diff/);
	},
	async 'a page does not replace a source file that it read'() {
		fs.copyFileSync(`${TESTDATA}/shop.c`, `${folder}/shop.c`);
		assert.throws(() => coldflame('svg', BURST, ...SHOP, '--format', 'html', '--source', '--source-dir', '.', '-o', 'shop.c'), /shop\.c/);
		assert.deepEqual(fs.readFileSync(`${folder}/shop.c`), fs.readFileSync(`${TESTDATA}/shop.c`));
	},
	async 'a range against the rest gets the verdicts of diff --time'() {
		const {selectionOf} = await viewerModule('page/selection'), {selectionWords} = await viewerModule('page/selection_words');
		const scales = new Set(), random = seeded(3);
		let changes = 0;
		// With only two functions there is nothing steady to line up.
		for (const options of [[], ['--hide', '^(?!main$|collect$)']]) {
			const recording = await readPage(writePage(SERVER, ...options));
			for (let round = 0; round < 5; round++) {
				const selection = selectionOf(recording, {...randomChoice(recording, random), time: [1e9 + 3e8 * random.next(), 1.4e9 + 6e8 * random.next()]});
				const report = await assertEqualsDiff(recording, selection, null, [SERVER, ...options, ...selectionWords(recording, selection)]);
				scales.add(report.scale);
				changes += report.regressions.length;
			}
		}
		assert.ok(scales.size === 2 && changes >= 10);
	},
	async 'a range against another gets the verdicts of diff on the two excerpts'() {
		coldflame('export', SERVER, '--time', '0.1,0.9', '-o', 'before.cfp');
		coldflame('export', SERVER, '--time', '1.1,1.7', '-o', 'after.cfp');
		const recording = await readPage(writePage(SERVER));
		const report = await assertEqualsDiff(recording, {...WHOLE, from: 1.1e9, to: 1.7e9}, [1e8, 9e8], ['before.cfp', 'after.cfp']);
		assert.equal(report.regressions[0].name, 'collect');
	},
};

// These pass the page's limits, which takes a gigabyte and some ten seconds.
const largeTests = {
	async 'coarsened waits are cut at the edges of a range as fold cuts them'() {
		// Each of the two threads runs for a while and then waits, in some cases for several steps.
		const capture = writeCapture('waits.data', `capture = Capture().event(flags=[CONTEXT_SWITCH]).event("context-switches", config=3).process()
for i in range(100):
    tid, start = 7 + i % 2, 10**9 + i // 2 * 9_100_003
    capture.sample(at(i % 3), tid=tid, period=1000, time=start)
    capture.sample(at(i % 5, 6), tid=tid, event=1, time=start + 1000)
    capture.sideband(14, b"", 7, tid, misc=1 << 13, time=start + 2000)
    capture.sideband(14, b"", 7, tid, misc=0, time=start + 3000 + i * 77_777)
capture.records = [copy for record in capture.records for copy in [record] * (26_000 if record[0] == 9 and record[8] == 100 else 1)]`);
		const {profileOf, selectionOf} = await viewerModule('page/selection'), {selectionWords} = await viewerModule('page/selection_words');
		const recording = await readPage(writePage(capture, '--off-cpu'));
		assert.match(recording.notes.join(), /time is coarsened/);
		assert.ok(recording.events[0].timed.wait.some((steps) => steps > 2));
		for (const [event, time] of [[null, null], [null, [1.03e8, 3.31e8]], [recording.events.at(-1).name, [2.05e8, 4.12e8]]]) {
			const selection = selectionOf(recording, {event, time, threads: null});
			assert.deepEqual(stacksOf(profileOf(recording, selection)), foldedStacks([capture, ...selectionWords(recording, selection)]));
		}
	},
	async 'past the limit of call paths, a page says that it has no lines, and keeps every stack'() {
		const capture = writeCapture('paths.data', `capture = Capture().event().process()
for i in range(16_000): capture.sample(at(*[0] * 100, i % 200, i // 200), period=i + 1)`);
		const {notes, parent, events} = await readPage(writePage(capture));
		assert.match(notes.join(), /source lines are left out/);
		assert.ok(parent.length > 1_600_000);
		assert.equal(sum(events[0].timed.weight), 16_000 * 16_001 / 2);
	},
};

runTests(process.env.LARGE_PAGES ? {...tests, ...largeTests} : tests);
