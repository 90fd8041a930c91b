// The table, reshaping, links and embedding, and the places where a viewer could mislead. Prints TAP.
const assert = require('node:assert/strict');
const fs = require('node:fs');
const {folder, TESTDATA, draw, open, box, place, press, textOf, widthShare, run} = require('./harness.cjs');

const CALLS = 'main;rare;work 1\nmain;often;work 2\nmain;often;work;leaf 47\nmain;other;leaf 50\n';
const cells = (page, column) => page.locator(`.functions td.${column}`).allTextContents();

async function choose(page, menu, label) {
	await page.locator('summary', {hasText: menu}).click();
	await press(page, label);
}

async function saved(page, label) {
	const [download] = await Promise.all([page.waitForEvent('download'), choose(page, 'Share', label)]);
	return fs.readFileSync(await download.path(), 'utf8');
}

run({
	async 'the header leads to the table, callers and callees'(page) {
		await open(page, draw(CALLS));
		await page.locator('header button', {hasText: 'work'}).click();
		assert.deepEqual([await cells(page, 'function'), await cells(page, 'total')].map((column) => column.slice(0, 3)),
			[['leaf', 'work', 'main'], ['97.00%', '50.00%', '100.00%']]);
		assert.deepEqual(await page.locator('.direct p').allTextContents(), ['49.00%often', '1.00%rare']);
		assert.deepEqual(await page.locator('.callees text').allTextContents(), ['work', 'leaf']);
		await page.locator('th button', {hasText: 'total'}).click();
		await page.fill('input', 'r');
		assert.deepEqual(await cells(page, 'function'), ['work', 'other', 'rare']);
	},
	async 'reshaping is shown, undone and saved'(page) {
		await open(page, draw(CALLS));
		for (const [name, key] of [['work', 'o'], ['often', 'h']]) {
			await box(page, name).hover();
			await page.keyboard.press(key);
		}
		assert.equal(await textOf(page, '.command'), "--focus '^work$' --hide '^often$'");
		assert.equal(await saved(page, 'folded'), 'main;rare;work 1\nmain;work 2\nmain;work;leaf 47\n');
		assert.doesNotMatch(await saved(page, 'SVG'), /<script|<style|>other/);
		await press(page, 'Undo');
		await page.reload();
		assert.equal(await widthShare(page, 'often'), 98);
	},
	async 'matches are stepped through, heaviest first'(page) {
		await open(page, draw(CALLS));
		await page.keyboard.type('/leaf\n');
		for (const [share, number] of [['50', 1], ['47', 2], ['50', 1]]) {
			await page.keyboard.press('n');
			assert.match(await textOf(page, '.figures'), new RegExp(`^total ${share} `));
			assert.match(await textOf(page, '.matched'), new RegExp(`${number} of 2$`));
		}
	},
	async 'bottom-up tells self from total, and keeps the zoom'(page) {
		await open(page, draw(CALLS));
		await press(page, 'Bottom-up');
		await box(page, 'work').hover();
		assert.match(await textOf(page, '.figures'), /^self 3 counts, 3.00%.*whole function: total 50 counts, 50.00%/);
		await box(page, 'work').click();
		assert.equal(await widthShare(page, 'rare'), 2);
		await press(page, 'Bottom-up');
		await box(page, 'often').click();
		await press(page, 'Bottom-up');
		assert.equal(await box(page, 'other').count(), 0);
		await press(page, 'Bottom-up');
		assert.equal(await widthShare(page, 'often'), 100);
	},
	async 'search finds pasted names, and matches above the zoom'(page) {
		await open(page, draw('p;[unknown] 10\np;main.(*Server).Handle;x 20\np;own 70\n'));
		for (const [text, share] of [['[unknown]', 10], ['main.(*Server).Handle', 20]]) {
			await page.fill('input', text);
			assert.equal(await textOf(page, '.matched'), `Matched: ${share}.00%`);
		}
		await box(page, 'x').click();
		assert.equal(await textOf(page, '.matched'), 'Matched: 100.00% of this zoom, 20.00% of all');
	},
	async 'a differential keeps its sides and doubts apart'(page) {
		await open(page, draw(['main;same 5000\nmain;lost 5001\n', 'main;same 5001\nmain;audit_everything 15000\n'], ['--scale=none']));
		await press(page, 'Bottom-up');
		assert.match(await box(page, 'same').locator('title').textContent(), /^same \(self .*(within noise|small)/);
		assert.deepEqual((await page.locator('.box text').allTextContents()).filter((text) => /^(main|audit)/.test(text)),
			['audit_everything new', 'main', 'main', 'main']);
		await page.fill('input', 'same');
		assert.equal(await textOf(page, '.matched'), 'Matched: 50.00% before, 25.00% after');
	},
	async 'a link holds names, and says when one is gone'(page) {
		await open(page, draw('m;b;x 1\nm;c 1\n'));
		await box(page, 'b').click();
		draw('m;a 1\nm;b;x 1\nm;c 1\n');
		await page.reload();
		assert.equal(await widthShare(page, 'b'), 100);
		draw('m;a 1\nm;c 1\n');
		await page.reload();
		assert.match(await textOf(page, '.notice'), /b is not there/);
		assert.equal(await widthShare(page, 'a'), 50);
	},
	async 'keys copy what is hovered and reach thin frames, and the focus shows'(page) {
		await page.context().grantPermissions(['clipboard-read', 'clipboard-write']);
		await page.emulateMedia({colorScheme: 'dark'});
		await open(page, draw('m;a 100000\nm;thin 1\n'));
		await box(page, 'a').hover();
		await page.keyboard.press('c');
		await page.locator('.figures', {hasText: 'Copied'}).waitFor();
		assert.equal(await page.evaluate(() => navigator.clipboard.readText()), 'a');
		await page.mouse.move(0, 0);
		for (const key of ['ArrowDown', 'ArrowDown', 'ArrowRight', 'Enter']) await page.keyboard.press(key);
		assert.equal(await widthShare(page, 'thin'), 100);
		const style = (selector, property) => page.locator(selector).first().evaluate((element, name) => getComputedStyle(element)[name], property);
		assert.equal(await style('.scroller', 'outlineStyle'), 'solid');
		assert.equal(await style('.selected rect', 'stroke'), 'rgb(17, 17, 17)');
		assert.deepEqual([await style('.caller text', 'fill'), await style('.caller rect', 'fill')], ['rgb(227, 230, 235)', 'rgb(32, 36, 43)']);
	},
	async 'an object in a narrow page shows the graph'(page) {
		draw(CALLS);
		fs.writeFileSync(`${folder}/outer.html`, '<object data="graph.svg" width="100%"></object>');
		await page.setViewportSize({width: 400, height: 800});
		await page.goto(`file://${folder}/outer.html`);
		const leaf = await place(page.frames()[1], 'leaf'), footer = await page.frames()[1].locator('footer').boundingBox();
		const object = await page.locator('object').boundingBox();
		assert.ok(leaf.y + leaf.height <= footer.y && footer.y < object.y + object.height, JSON.stringify([leaf, footer, object]));
	},
	async 'inline graphs leave the page and each other alone'(page) {
		const svg = fs.readFileSync(new URL(draw(CALLS)), 'utf8').replace(/^<\?xml.*/, '');
		fs.writeFileSync(`${folder}/outer.html`, '<!DOCTYPE html><meta charset="utf-8"><style>header {display: none} body {letter-spacing: 9px}</style>' +
			`<form onsubmit="console.error('submitted'); return false"><div id="one">${svg}</div><div id="two">${svg}</div></form>`);
		await page.goto(`file://${folder}/outer.html#chapter`);
		const one = page.locator('#one'), two = page.locator('#two');
		for (const graph of [one, two]) await graph.locator('.box').first().waitFor();
		assert.equal(await page.evaluate(() => document.activeElement.tagName), 'BODY');
		await one.locator('.box', {hasText: 'other'}).click();
		await press(one, 'Flip');
		await one.locator('input').press('Enter');
		assert.deepEqual([await one.locator('.caller').count(), await two.locator('.caller').count()], [2, 0]);
		assert.match(page.url(), /#chapter$/);
		assert.ok((await one.boundingBox()).height < page.viewportSize().height);
		assert.deepEqual(await one.locator('header').evaluate((header) => [header.offsetHeight > 0, getComputedStyle(header).letterSpacing]), [true, 'normal']);
	},
	async 'names stay text in the table, the notices and a saved picture'(page) {
		const name = '</text><img src=x onerror=console.error(1)>';
		for (const file of ['graph.svg', 'graph.html']) {
			const list = encodeURIComponent(JSON.stringify([name]));
			await open(page, `${draw(`m;${name} 1\n`, [], file)}#panel=true&focus=${list}&selected=${list}&zoom=${list}`);
			assert.equal(await textOf(page, 'h2'), name);
			assert.equal(await page.locator('img').count(), 0);
			assert.doesNotMatch(await saved(page, 'SVG'), /<img/);
		}
	},
	async 'bottom-up paints what sleeps as waiting'(page) {
		await open(page, draw([], [`${TESTDATA}/wait.data.xz`, '-s', `${TESTDATA}/symbols`, '--wall']));
		await press(page, 'Bottom-up');
		await box(page, '\\[blocked\\]').click();
		const fills = await page.locator('.box:not(.caller, .thin) rect').evaluateAll((rects) => rects.map((rect) => rect.getAttribute('fill')));
		assert.ok(fills.length > 3);
		for (const fill of fills) assert.ok(fill.slice(5) > fill.slice(1, 3), `${fill} is not blue`);
	},
});
