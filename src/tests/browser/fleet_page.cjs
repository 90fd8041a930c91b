// The page of a fleet.
const assert = require('node:assert/strict');
const {execFileSync} = require('node:child_process');
const fs = require('node:fs');
const {folder, textOf, run} = require('./harness.cjs');

const SLOWER = '"><img src=x></script>&', ODD_HOST = 'web3"><img src=x>';

/** SLOWER doubles halfway, only ODD_HOST has `extra`, web1 lacks its first step, and one file is empty. */
function drawFleet(name, stepCount, hostCount) {
	const paths = [`${name}/step1/empty`];
	for (let step = 1; step <= stepCount; step++) {
		fs.mkdirSync(`${folder}/${name}/step${step}`, {recursive: true});
		for (let host = step === 1 ? 2 : 1; host <= hostCount; host++) {
			const weights = {parse: 3000, reply: 3000, log: 1500, wait: 1500, [SLOWER]: step > stepCount / 2 ? 2000 : 1000, ...host === 3 && {extra: 1000}};
			const lines = Object.entries(weights).map(([leaf, weight], i) => `main;${leaf} ${weight + (7 * step + 13 * host) * (i + 3) % 23}\n`);
			paths.push(`${name}/step${step}/${host === 3 ? ODD_HOST : `web${host}`}`);
			fs.writeFileSync(`${folder}/${paths.at(-1)}`, lines.join(''));
		}
	}
	fs.writeFileSync(`${folder}/${paths[0]}`, '');
	execFileSync(process.env.COLDFLAME, ['fleet', '--step', '(step\\d+)', '--host', '([^/]*)$', '-o', `${name}.html`, ...paths], {cwd: folder, stdio: 'pipe'});
	return `file://${folder}/${name}.html`;
}

const titles = (locator) => locator.evaluateAll((cells) => cells.map((cell) => cell.title));

run({
	async 'a finding has its figure, command and differential, and names stay text'(page) {
		const requests = [], url = drawFleet('small', 10, 6);
		page.on('request', (request) => requests.push(request.url()));
		await page.setViewportSize({width: 400, height: 800});
		await page.goto(url);
		assert.deepEqual(await page.locator('.finding h2').allTextContents(), [`regression ${SLOWER} from step6`, `odd host extra on ${ODD_HOST}`]);
		const cells = await titles(page.locator('#regression .host').first().locator('td'));
		assert.equal(cells[0], 'step1: no capture');
		assert.deepEqual(cells.slice(1).map((title) => Math.round(parseFloat(title.split(': ')[1]))), [10, 10, 10, 10, 18, 18, 18, 18, 18]);
		assert.equal(await textOf(page, '#odd-host tr.odd th'), ODD_HOST);
		assert.match(await textOf(page, '#left-out li'), /^small\/step1\/empty: /);
		assert.match(await textOf(page, '#regression .diff-command'), /^coldflame diff /);

		assert.equal(await page.locator('.box').count(), 0);
		for (const kind of ['#regression', '#odd-host']) await page.click(`${kind} .differential > summary`);
		await page.locator('#odd-host .box', {hasText: 'extra'}).click();
		await page.locator('#regression .box', {hasText: SLOWER}).waitFor();
		assert.equal(await page.locator('img').count(), 0);
		assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 400);
		assert.deepEqual(requests, [url]);
	},

	async 'a grid stays small, keeps the odd host, and says what it lacks'(page) {
		await page.goto(drawFleet('large', 62, 25));
		assert.equal(await page.locator('#odd-host .host').count(), 24);
		assert.equal(await page.locator('#odd-host .odd td').count(), 60);
		assert.match(await textOf(page, '#odd-host figcaption'), /up to 2 steps.*24 least usual of 25 hosts/);
	},
});
