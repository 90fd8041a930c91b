// The page's lanes, heat map, chart in time order and lines, in a real browser. Prints TAP.
const assert = require('node:assert/strict');
const {execFileSync} = require('node:child_process');
const fs = require('node:fs');
const {folder, TESTDATA, run} = require('./harness.cjs');

const MARKUP = '<img/src=x>';

function pageOf(name, ...words) {
	execFileSync(process.env.COLDFLAME, ['svg', ...words, '-q', '-o', `${folder}/${name}.html`], {cwd: folder});
	return `file://${folder}/${name}.html`;
}

// Each sample is a thread's name and id, a time in seconds, a function and perhaps an event. It weighs 10 ms.
function pageOfSamples(name, samples, ...words) {
	fs.writeFileSync(`${folder}/${name}`, samples.sort((a, b) => a[2] - b[2]).map(([thread, tid, time, leaf, event = 'cpu-clock']) =>
		`${thread} ${tid < 1000 ? 1 : 1000}/${tid} ${(100 + time).toFixed(6)}: 10000000 ${event}:\n\t20 ${leaf} (/p)\n\t10 main (/p)\n\n`).join(''));
	return pageOf(name, `${folder}/${name}`, ...words);
}

const during = (from, to, sample, interval = 0.01) => Array.from({length: Math.round((to - from) / interval)}, (_, i) => sample(from + i * interval));
// One thread works for 10 s. The other runs only from 4 s to 5 s.
const INCIDENT = [...during(0, 10, (time) => ['web', 1, time, 'serve']), ...during(4, 5, (time) => [MARKUP, 2, time, `stall${MARKUP}`])];
const incident = pageOfSamples('incident', INCIDENT);

const drawn = (page) => page.evaluate(() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))));
const stateOf = (page, key) => page.evaluate((name) => JSON.parse(new URLSearchParams(location.hash.slice(1)).get(name)), key);
const secondsOf = async (page, key = 'time') => (await stateOf(page, key))?.map((time) => Math.round(time / 1e8) / 10);
const graphHas = async (page, name) => await page.locator('.scroller .box', {hasText: name}).count() > 0;
const laneNames = (page) => page.locator('.lane-scroller .thread').allTextContents();

async function open(page, url) {
	await page.goto(url);
	await page.waitForSelector('.time-panel');
	await drawn(page);
}

async function pointAt(page, selector, x, y = 0.5) {
	const box = await page.locator(selector).first().boundingBox();
	return {x: box.x + x * box.width, y: box.y + y * box.height};
}

// Between shares of the lanes' width.
async function drag(page, from, to) {
	const [start, end] = [await pointAt(page, '.sum canvas', from), await pointAt(page, '.sum canvas', to)];
	await page.mouse.move(start.x, start.y);
	await page.mouse.down();
	await page.mouse.move(end.x, end.y, {steps: 3});
	await page.mouse.up();
	await drawn(page);
}

// In tenths of the width: from where to where a canvas has pixels with more blue than red, or else any.
function paintedPart(canvas, onlyBluish = false) {
	return canvas.evaluate((element, wantsBlue) => {
		const {width, height} = element, {data} = element.getContext('2d').getImageData(0, 0, width, height);
		let left = width, right = 0;
		for (let i = 0; i < width * height; i++)
			if (data[4 * i + 3] && (!wantsBlue || data[4 * i + 2] > data[4 * i] + 30)) [left, right] = [Math.min(left, i % width), Math.max(right, i % width)];
		return [left, right].map((x) => Math.round(10 * x / width));
	}, onlyBluish);
}

const tests = {
	async 'lanes show when threads ran and a search matched, and names stay text'(page) {
		await open(page, incident);
		assert.deepEqual(await laneNames(page), ['web', MARKUP]);
		assert.deepEqual(await paintedPart(page.locator('.lane-scroller canvas').nth(1)), [4, 5]);
		await page.getByLabel('Search').fill('stall');
		await drawn(page);
		assert.deepEqual(await paintedPart(page.locator('.sum canvas'), true), [4, 5]);
		await page.locator('.episode', {hasText: `stall${MARKUP}`}).click();
		assert.deepEqual(await secondsOf(page), [4, 5]);
		assert.equal(await page.locator('img').count(), 0);
	},
	async 'the graph follows a drag and the picked threads, and one undo takes back a drag'(page) {
		await open(page, incident);
		await drag(page, 0.3, 0.1);
		assert.deepEqual([await secondsOf(page), await graphHas(page, 'stall')], [[1, 3], false]);
		await drag(page, 0.3, 0.6);
		assert.deepEqual([await secondsOf(page), await graphHas(page, 'stall')], [[1, 6], true]);
		await page.keyboard.press('Control+z');
		assert.deepEqual(await secondsOf(page), [1, 3]);
		await page.keyboard.press('Escape');
		await page.locator('.lane-name', {hasText: MARKUP}).click();
		assert.deepEqual([await stateOf(page, 'threads'), await graphHas(page, 'serve'), await graphHas(page, 'stall')], [[2], false, true]);
	},
	async 'a finger and the keyboard pick ranges'(page) {
		await open(page, incident);
		const session = await page.context().newCDPSession(page);
		for (const [type, share] of [['touchStart', 0.2], ['touchMove', 0.4], ['touchMove', 0.7], ['touchEnd']])
			await session.send('Input.dispatchTouchEvent', {type, touchPoints: share ? [await pointAt(page, '.sum canvas', share)] : []});
		assert.deepEqual(await secondsOf(page), [2, 7]);
		await page.locator('.time-body').focus();
		for (const key of ['Escape', 'ArrowRight', 'ArrowRight', 'Shift+ArrowRight', 'z']) await page.keyboard.press(key);
		assert.deepEqual([await secondsOf(page), await secondsOf(page, 'visible')], [[0.2, 1.4], [0, 3.6]]);
		await drawn(page);
		await page.getByLabel('Range to').fill('2.5');
		await page.keyboard.press('Enter');
		assert.deepEqual(await secondsOf(page), [0.2, 2.5]);
	},
	async 'zooming reaches 400 ms in an hour'(page) {
		const samples = [...during(0, 3601, (time) => ['web', 1, time, 'serve'], 10), ...during(1801, 1801.4, (time) => ['gc', 2, time, 'stall'])];
		await open(page, pageOfSamples('hour', samples));
		for (let i = 0; i < 12 && (await paintedPart(page.locator('.lane:has(.thread:text("gc")) canvas'))).reduce((a, b) => b - a) < 2; i++) {
			const [from, to] = await stateOf(page, 'visible') ?? [0, 3590e9], {x, y} = await pointAt(page, '.sum canvas', (1801.2e9 - from) / (to - from));
			await page.locator('.sum canvas').dispatchEvent('wheel', {clientX: Math.round(x), clientY: y, deltaY: -100, ctrlKey: true, bubbles: true});
			await drawn(page);
		}
		const [from, to] = await stateOf(page, 'visible');
		await drag(page, (1801e9 - from) / (to - from), (1801.4e9 - from) / (to - from));
		assert.deepEqual([await secondsOf(page), await graphHas(page, 'serve')], [[1801, 1801.4], false]);
	},
	async 'a range is compared with the rest or with another'(page) {
		await open(page, incident);
		await drag(page, 0.4, 0.5);
		await page.getByLabel('Compare').selectOption('rest');
		assert.equal(await stateOf(page, 'compare'), 'rest');
		assert.match(await page.locator('.scroller .box', {hasText: 'stall'}).first().textContent(), /new/);
		await page.getByLabel('Compare').selectOption('range');
		await drag(page, 0.7, 0.9);
		assert.deepEqual([await secondsOf(page), await secondsOf(page, 'compare')], [[4, 5], [7, 9]]);
	},
	async 'a click on the heat map picks its cell'(page) {
		await open(page, `${incident}#timeView=heat&threads=[2]`);
		assert.deepEqual(await paintedPart(page.locator('.cells canvas').first()), [4, 5]);
		const {x, y} = await pointAt(page, '.cells canvas', 0.452, 0.99);
		await page.mouse.click(x, y);
		assert.deepEqual(await stateOf(page, 'time'), [4.4e9, 4.41e9]);
	},
	async 'of thousands of threads, those in sight are drawn, and any can be found'(page) {
		await open(page, pageOfSamples('many', Array.from({length: 3000}, (_, i) => [`t${i}`, i + 1, i / 100, 'work'])));
		assert.ok((await laneNames(page)).length < 12);
		await page.locator('.lane-scroller').evaluate((element) => element.scrollTop = 1e6);
		await drawn(page);
		assert.ok((await laneNames(page)).length > 4);
		await page.getByLabel('Find lanes').fill('t299 ');
		await page.keyboard.press('Enter');
		assert.deepEqual([await laneNames(page), await stateOf(page, 'threads')], [['t299'], [300]]);
		await page.getByLabel('Find lanes').fill('');
		await page.getByLabel('View of time').selectOption('processes');
		await drawn(page);
		assert.deepEqual(await page.locator('.lane-scroller .id').allTextContents(), ['1000', '1']);
	},
	async '--flamechart opens in time order, where boxes are at their times'(page) {
		await open(page, `${pageOfSamples('chart', INCIDENT, '--flamechart')}#threads=[2]`);
		const canvas = page.locator('.time-chart-scroller canvas');
		assert.ok(await page.locator('.scroller').isHidden());
		const {x, y} = await pointAt(page, '.time-chart-scroller canvas', 0.45, 0.85);
		await page.mouse.dblclick(x, y);
		assert.deepEqual([(await stateOf(page, 'selected'))[0], await secondsOf(page)], [`stall${MARKUP}`, [4, 5]]);
		await drawn(page);
		assert.deepEqual(await paintedPart(canvas), [0, 10]);
		await page.getByRole('button', {name: 'Time order'}).click();
		await page.locator('.scroller .box', {hasText: 'stall'}).waitFor();
	},
	async 'the switch changes the event of the graph and the lanes'(page) {
		await open(page, pageOfSamples('events', [...INCIDENT, ...during(7, 9, (time) => ['web', 1, time, 'touch', 'page-faults'])]));
		await page.getByLabel('Event').selectOption('page-faults');
		await drawn(page);
		assert.deepEqual([await graphHas(page, 'touch'), await graphHas(page, 'serve')], [true, false]);
		assert.deepEqual(await paintedPart(page.locator('.sum canvas')), [7, 9]);
	},
	async 'lines have the shares of top --by line'(page) {
		const words = [`${TESTDATA}/fp.data`, '-s', `${TESTDATA}/symbols`];
		const top = execFileSync(process.env.COLDFLAME, ['top', ...words, '-q', '--by', 'line']).toString();
		const [, share, name, line] = top.match(/^ *([\d.]+%).* (\w+) \(?\S+\.c:(\d+)/m);
		await open(page, pageOf('lines', ...words));
		await page.locator('.functions tbody tr', {hasText: name}).first().click();
		await page.waitForSelector('.lines .line');
		const rows = await page.locator('.lines .line').evaluateAll((all) => all.map((row) => [...row.cells].map((cell) => cell.textContent)));
		assert.equal(rows.find((cells) => cells[2] === line)[0], share);
		assert.ok(rows.every((cells) => cells[3] === ''));
	},
	async 'with --source lines have their text, as text'(page) {
		fs.writeFileSync(`${folder}/shop.c`, Array.from({length: 300}, (_, i) => `${MARKUP} ${i + 1}\n`).join(''));
		await open(page, `${pageOf('source', `${TESTDATA}/fp.data`, '-s', `${TESTDATA}/symbols`, '--source')}#selected=["draw_widget","shop"]`);
		const [, , line, text] = await page.locator('.lines .heaviest').first().waitFor().then(() => page.locator('.lines .heaviest td').allTextContents());
		assert.deepEqual([text, await page.locator('img').count()], [`${MARKUP} ${line}`, 0]);
	},
	async 'during a drag the graph has the boxes that it has afterwards, and then their tooltips'(page) {
		await open(page, incident);
		const [start, end] = [await pointAt(page, '.sum canvas', 0.3), await pointAt(page, '.sum canvas', 0.6)];
		await page.mouse.move(start.x, start.y);
		await page.mouse.down();
		// The draft goes when the pointer rests.
		await page.evaluate(() => addEventListener('pointermove', () => window.lastDraft ??= document.querySelector('.draft')));
		await page.mouse.move(end.x, end.y);
		await drawn(page);
		const draft = await page.evaluateHandle(() => window.lastDraft);
		await page.mouse.up();
		await drawn(page);
		const colors = await page.locator('.scroller .box rect').evaluateAll((rects, canvas) => rects.map((rect) => {
			const {x, y, width} = rect.getBBox(), pixel = canvas.getContext('2d').getImageData(x + width - 2, y + 1, 1, 1).data;
			return [`rgb(${pixel.slice(0, 3).join(', ')})`, getComputedStyle(rect).fill];
		}), draft);
		for (const [painted, final] of colors) assert.equal(painted, final);
		assert.equal(await page.locator('.scroller .box title').count(), 7);
	},
	async 'lanes show waits beside samples'(page) {
		fs.writeFileSync(`${folder}/wait.data`, execFileSync('xzcat', [`${TESTDATA}/wait.data.xz`]));
		await open(page, pageOf('wait', `${folder}/wait.data`));
		assert.doesNotMatch(await page.textContent('header'), /only --off-cpu/);
		const [left, right] = await paintedPart(page.locator('.sum canvas'), true);
		assert.ok(left < right);
		assert.deepEqual(await paintedPart(page.locator('.sum canvas')), [0, 10]);
	},
};

run(tests, {hasTouch: true});
