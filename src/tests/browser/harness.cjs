// Draws graphs, opens them in a browser and runs tests on them, printing TAP. ONLY=RE picks tests by name.
const {execFileSync} = require('node:child_process');
const fs = require('node:fs');
const os = require('node:os');
const {launch} = require('./chromium.cjs');

const folder = fs.mkdtempSync(`${os.tmpdir()}/viewer-`);
const TESTDATA = `${__dirname}/../../../testdata`;

function draw(stacks, options = [], name = 'graph.svg') {
	const inputs = [stacks].flat().map((text, i) => (fs.writeFileSync(`${folder}/in${i}`, text), `${folder}/in${i}`));
	execFileSync(process.env.COLDFLAME, [inputs.length > 1 ? 'diff' : 'svg', ...inputs, ...options, '-o', `${folder}/${name}`]);
	return `file://${folder}/${name}`;
}

async function open(page, url) {
	await page.goto(url);
	await page.waitForSelector('.box');
}

const box = (page, name) => page.locator('.box').filter({has: page.locator('title', {hasText: new RegExp(`^${name} \\(`)})}).first();
const place = (page, name) => box(page, name).locator('rect').boundingBox();
const press = (page, label) => page.locator('button', {hasText: label}).click();
const textOf = (page, selector) => page.locator(selector).textContent();
const widthShare = async (page, name) => Math.round(100 * (await place(page, name)).width / (await place(page, 'all')).width);

async function run(tests, contextOptions = {}) {
	const browser = await launch(), context = await browser.newContext(contextOptions);
	// A tab costs much less than a window, and this one keeps the window open between tests.
	await context.newPage();
	for (const name in tests) if (!name.match(process.env.ONLY ?? '')) delete tests[name];
	console.log(`1..${Object.keys(tests).length}`);
	for (const [number, [name, test]] of Object.entries(tests).entries()) {
		const page = await context.newPage(), errors = [];
		page.setDefaultTimeout(Number(process.env.BROWSER_TIMEOUT ?? 10000));
		page.on('console', (message) => message.type() === 'error' && errors.push(message.text()));
		page.on('pageerror', (error) => errors.push(error.message));
		await test(page, errors).catch((error) => errors.push(error.stack));
		console.log(`${errors.length ? 'not ok' : 'ok'} ${number + 1} ${name}`);
		for (const line of errors.flatMap((error) => error.split('\n'))) console.log(`# ${line}`);
		await page.close();
	}
	await browser.close();
	fs.rmSync(folder, {recursive: true});
}

module.exports = {folder, TESTDATA, draw, open, box, place, press, textOf, widthShare, run};
