// The index of a batch.
const assert = require('node:assert/strict');
const {execFileSync, spawnSync} = require('node:child_process');
const fs = require('node:fs');
const {folder, TESTDATA, press, textOf, run} = require('./harness.cjs');

const MARKUP = '"><img src=x onerror=alert(1)>&';
const batch = (...words) => spawnSync(process.env.COLDFLAME, ['batch', ...words], {cwd: folder});
const column = (page, number) => page.locator(`tbody td:nth-child(${number})`).allTextContents();

/** The index that a join makes of these entries. */
function indexOf(name, inputs) {
	fs.mkdirSync(`${folder}/${name}`);
	fs.writeFileSync(`${folder}/${name}/manifest.json`, JSON.stringify({version: 2, inputs}));
	execFileSync(process.env.COLDFLAME, ['batch', '--join', '--out-dir', `${folder}/${name}`], {stdio: 'pipe'});
	return `file://${folder}/${name}/index.html`;
}

run({
	async 'inputs are marked, also once they are up to date, and names stay text'(page) {
		const capture = fs.readFileSync(`${TESTDATA}/fp.data`);
		const inputs = {[MARKUP]: capture, cut: capture.subarray(0, 90000), empty: ''};
		fs.mkdirSync(`${folder}/deep/in`, {recursive: true});
		for (const name in inputs) fs.writeFileSync(`${folder}/deep/in/${name}`, inputs[name]);
		const paths = Object.keys(inputs).map((name) => `deep/in/${name}`);
		for (let round = 0; round < 2; round++) {
			batch(...paths, '-s', `${TESTDATA}/symbols`, '--out-dir', 'out');
			await page.goto(`file://${folder}/out/index.html`);
			assert.deepEqual(await column(page, 1), [MARKUP, 'cut', 'empty']);
			assert.deepEqual(await column(page, 3), ['ok', 'recovered', 'failed']);
		}
		assert.equal(await textOf(page, 'h1'), '3 captures under deep/in/');
		assert.equal(await page.locator('img').count(), 0);
		const [{weight}] = JSON.parse(execFileSync(process.env.COLDFLAME, ['info', '--format', 'json', `${TESTDATA}/fp.data`], {stdio: 'pipe'})).events;
		assert.equal(Number(await page.locator('tbody td:nth-child(7)').first().getAttribute('data-value')), weight / 1e9);
		await press(page, '1 recovered');
		assert.deepEqual(await column(page, 1), ['cut']);

		batch(paths[0], '--out-dir', 'nameless');
		await page.goto(`file://${folder}/nameless/index.html`);
		assert.deepEqual(await column(page, 3), ['unhealthy']);
	},

	async 'ten thousand rows are sorted and filtered, and are all there without script'(page) {
		const url = indexOf('large', Array.from({length: 10000}, (_, i) => ({
			path: `in/run${i}`, status: 'ok', samples: i + 1, outputs: [], host: `web${i % 20}`, ...i % 2 && {cpu_seconds: (10000 - i) / 1000},
		})));
		await page.goto(url);
		assert.equal(await textOf(page, '#summary'), '50,005,000 samples from 20 hosts; 25000 s of CPU time in the 5,000 captures for which it is known.');
		assert.equal(await page.locator('tbody tr').count(), 500);
		for (const [heading, first] of [['Samples', ['run9999', 'run9998']], ['Samples', ['run0', 'run1']], ['CPU time', ['run1', 'run3']],
			['CPU time', ['run9999', 'run9997']], ['Capture', ['run0', 'run1', 'run2']]]) {
			await press(page, heading);
			assert.deepEqual((await column(page, 1)).slice(0, first.length), first);
		}
		await press(page, 'Show more');
		assert.equal(await page.locator('tbody tr').count(), 1000);
		await page.fill('input', 'WEB19 run999');
		assert.deepEqual(await column(page, 1), ['run999', 'run9999']);
		assert.equal(await textOf(page, 'output'), '2 of 10,000 match');
		assert.equal(fs.readFileSync(new URL(url), 'utf8').match(/^<tr /gm).length, 10000);
	},
});
