// In Chromium and in Firefox, the page's table and callers are those of top, with the command that the page shows. Prints TAP.
// $ROUNDS is the number of random states of each input, and $SEED chooses them.
const assert = require('node:assert/strict');
const {execSync} = require('node:child_process');
const puppeteer = require('puppeteer-core');
const {INPUTS, randomChoice, readPage, runAsJson, runTests, seeded, viewerModule, writePage} = require('./page_inputs.cjs');

const ROUNDS = Number(process.env.ROUNDS ?? 4), SEED = Number(process.env.SEED ?? 1);

const onPath = (...names) => execSync(names.map((name) => `command -v ${name}`).join(' || ')).toString().trim();
const BROWSERS = {
	Chromium: () => ({browser: 'chrome', executablePath: process.env.CHROMIUM ?? onPath('chromium', 'chromium-browser'), args: ['--no-sandbox']}),
	Firefox: () => ({browser: 'firefox', executablePath: process.env.FIREFOX ?? onPath('firefox-esr', 'firefox')}),
};

function randomReshaping({frames, command}, {next, pick}) {
	const code = frames.filter((frame) => frame.isCode), hasModules = code.every((frame) => frame.module);
	return {
		hide: Array.from({length: Math.floor(next() * 3)}, () => pick(code).name),
		hideKind: hasModules && next() < 0.3 ? [pick(['library', 'inlined'])] : [],
		focus: next() < 0.2 && !command.options.includes('--focus') ? [pick(code).name] : [],
		collapse: next() < 0.3,
	};
}

// Runs in the page. Opens the link, chooses a function by a click, and reads what is shown.
async function readShown(hash, position) {
	await new Promise((done) => {
		addEventListener('hashchange', done, {once: true});
		location.hash = hash;
	});
	while (document.querySelector('.functions .more')) document.querySelector('.functions .more').click();
	const rows = [...document.querySelectorAll('.functions tbody tr')], chosen = rows[Math.floor(position * rows.length)];
	const table = rows.map((row) => [row.title, ...['module', 'self', 'total', 'samples'].map((cell) => row.querySelector(`.${cell}`)?.textContent)]);
	chosen?.click();
	return {
		table,
		command: document.querySelector('.command').textContent,
		chosen: chosen?.title,
		callers: [...document.querySelectorAll('.direct p')].map((line) => [line.title, line.firstChild.textContent]),
	};
}

// The page rounds to a hundredth of a percent.
function assertShare(text, share, what) {
	assert.ok(Math.abs(parseFloat(text) - 100 * share) <= 0.005 + 1e-9, `${what}: the page has ${text}, and top ${100 * share}%`);
}

const inOrder = (rows, keyOf) => rows.toSorted((a, b) => String(keyOf(a)).localeCompare(String(keyOf(b)), 'en', {numeric: true}));

function assertTable({table, command}) {
	const expected = inOrder(runAsJson(command)?.functions ?? [], ({name, module}) => [name, module ?? '']);
	const shown = inOrder(table, ([name, module]) => [name, module ?? '']);
	assert.deepEqual(shown.map(([name, module]) => [name, module ?? '']), expected.map(({name, module}) => [name, module ?? '']), command);
	for (const [i, [name, , self, total, samples]] of shown.entries()) {
		assertShare(self, expected[i].self, `${command}: self of ${name}`);
		assertShare(total, expected[i].total, `${command}: total of ${name}`);
		if (samples) assert.equal(Number(samples.replaceAll(',', '')), expected[i].self_samples, `${command}: samples of ${name}`);
	}
}

function assertCallers({callers, command, chosen}, pattern) {
	const expected = inOrder(runAsJson(command, '--callers', pattern).functions, ({name, total}) => [name, Math.round(total * 1e4)]);
	const shown = inOrder(callers, ([name, share]) => [name, Math.round(parseFloat(share) * 100)]);
	assert.deepEqual(shown.map(([name]) => name), expected.map(({name}) => name), `${command}: callers of ${chosen}`);
	for (const [i, [name, share]] of shown.entries()) assertShare(share, expected[i].total, `${command}: ${name} as a caller of ${chosen}`);
}

async function checkInput(page, words, random) {
	const {exactPattern} = await viewerModule('command'), {INITIAL_STATE, stateToHash} = await viewerModule('state');
	const file = writePage(...words), recording = await readPage(file);
	let filled = 0;
	await page.goto('about:blank');
	await page.goto(`file://${file}`);
	await page.waitForSelector('.command');
	for (let round = 0; round < ROUNDS || (!filled && round < 10 * ROUNDS); round++) {
		const state = {...INITIAL_STATE, ...randomChoice(recording, random), ...randomReshaping(recording, random), panel: true};
		const shown = await page.evaluate(readShown, stateToHash(state, INITIAL_STATE), random.next());
		assertTable(shown);
		if (shown.chosen === undefined) continue;
		assertCallers(shown, exactPattern(shown.chosen));
		filled++;
	}
	assert.ok(filled, 'every table was empty');
}

async function checkBrowser(options, seed) {
	const browser = await puppeteer.launch(options), errors = [], random = seeded(seed);
	try {
		const page = await browser.newPage();
		page.setDefaultTimeout(Number(process.env.BROWSER_TIMEOUT ?? 10000));
		page.on('console', (message) => message.type() === 'error' && errors.push(message.text()));
		page.on('pageerror', (error) => errors.push(error.message));
		for (const words of Object.values(INPUTS)) await checkInput(page, words(), random);
	} finally {
		await browser.close();
		assert.deepEqual(errors, []);
	}
}

runTests(Object.fromEntries(Object.entries(BROWSERS).map(([name, options], index) =>
	[`the table and the callers equal top in ${name}`, () => checkBrowser(options(), 2 * SEED + index)])));
