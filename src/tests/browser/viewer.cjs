// Every interaction of the viewer, in a real browser. Prints TAP.
const assert = require('node:assert/strict');
const {execFileSync} = require('node:child_process');
const {createHash} = require('node:crypto');
const fs = require('node:fs');
const http = require('node:http');
const {folder, TESTDATA, draw, open, box, place, press, textOf, widthShare, run} = require('./harness.cjs');

const SMALL = 'p;hit;hit 10\np;miss 90\nq;hit 100\n';
const KINDS = 'program;[truncated];kernel_[k];jit_[j];inlined_[i];[libx.so];[sleeping] 1\n';
const CHANGES = ['more 1001\nless 1000\nsame 1000\n', 'more 2002\nless 500\nsame 1001\n'];

// The samples of perf's own text of a capture, in milliseconds, with their functions leaf first.
function perfSamples(name) {
	return execFileSync('xzcat', [`${TESTDATA}/${name}.script.xz`]).toString().trim().split('\n\n').map((text) => ({
		weight: text.match(/: +(\d+) /)[1] / 1e6,
		functions: [...text.matchAll(/^\t *\w+ (\S+)/gm)].map((match) => match[1]),
	}));
}

// Two milliseconds of work, three of nothing, and one more of work.
function stalled(name) {
	fs.writeFileSync(`${folder}/stall`, ['0', '1', '5'].map((ms) => `p 7 1.00${ms}000: 1000000 cpu-clock:\n\t10 work (/p)\n\n`).join(''));
	execFileSync(process.env.COLDFLAME, ['export', `${folder}/stall`, '-o', `${folder}/${name}`]);
	return `${folder}/${name}`;
}

// What DevTools' own parser makes of a cpuprofile: self time by function, on its timeline and in its tree.
async function readAsDevTools(path) {
	const {CPUProfileDataModel} = await import(require.resolve('@paulirish/trace_engine/models/cpu_profile/CPUProfileDataModel.js'));
	const model = new CPUProfileDataModel(JSON.parse(fs.readFileSync(path))), timeline = {}, tree = {};
	const add = (times, node, time) => times[node.functionName] = (times[node.functionName] ?? 0) + time;
	model.forEachFrame(() => {}, (...[, node, , , , self]) => add(timeline, node, self));
	for (const node of model.nodes()) add(tree, node, node.self);
	return [timeline, tree];
}

// As it is on the screen.
async function pixel(page, x, y) {
	const png = await page.screenshot({clip: {x, y, width: 1, height: 1}});
	return page.evaluate(async (bytes) => {
		const context = new OffscreenCanvas(1, 1).getContext('2d');
		context.drawImage(await createImageBitmap(new Blob([new Uint8Array(bytes)])), 0, 0);
		return [...context.getImageData(0, 0, 1, 1).data.subarray(0, 3)];
	}, [...png]);
}

async function seenColor(page, name) {
	const {x, y, width, height} = await place(page, name);
	return pixel(page, Math.round(x + width - 10), Math.round(y + height / 2));
}

// WCAG 2's relative luminance.
function luminance(channels) {
	const [red, green, blue] = channels.map((value) => value > 10 ? ((value / 255 + 0.055) / 1.055) ** 2.4 : value / 255 / 12.92);
	return 0.2126 * red + 0.7152 * green + 0.0722 * blue;
}

const tests = {
	async 'zoom, and the ways back'(page) {
		await open(page, draw(SMALL));
		for (const back of [() => press(page, 'Reset zoom'), () => press(page, 'Zoom out'), () => box(page, 'all').click(), () => page.goBack()]) {
			await box(page, 'p').click();
			assert.equal(await widthShare(page, 'miss'), 90);
			await back();
			assert.equal(await widthShare(page, 'miss'), 45);
		}
	},
	async 'search is exact, follows the zoom and survives a reload'(page) {
		await open(page, draw(SMALL));
		await page.fill('input', '(');
		assert.match(await textOf(page, '.matched'), /^Matched: 0.00%/);
		await page.fill('input', '^h.t$');
		assert.equal(await textOf(page, '.matched'), 'Matched: 55.00%');
		await box(page, 'p').click();
		await page.reload();
		await page.waitForSelector('.match');
		assert.equal(await textOf(page, '.matched'), 'Matched: 10.00% of this zoom, 55.00% of all');
	},
	async 'bottom-up and flip'(page) {
		await open(page, draw(SMALL));
		await press(page, 'Bottom-up');
		assert.equal(await widthShare(page, 'hit'), 55);
		await page.fill('input', '^q');
		assert.equal(await textOf(page, '.matched'), 'Matched: 50.00%');
		await press(page, 'Flip');
		await page.reload();
		assert.ok((await place(page, 'q')).y < (await place(page, 'hit')).y);
	},
	async 'keyboard and copying'(page) {
		await page.context().grantPermissions(['clipboard-read', 'clipboard-write']);
		await open(page, draw(SMALL));
		for (const key of ['ArrowDown', 'ArrowRight', 'ArrowLeft', 'ArrowDown', 'ArrowUp', 'ArrowDown', 'Enter', 's']) await page.keyboard.press(key);
		await page.locator('.figures', {hasText: 'Copied'}).waitFor();
		assert.equal(await page.evaluate(() => navigator.clipboard.readText()), 'p;miss');
		await page.keyboard.press('Backspace');
		await page.getByText('Share', {exact: true}).click();
		await press(page, 'Copy name');
		await page.locator('.figures', {hasText: 'Copied'}).waitFor();
		assert.equal(await page.evaluate(() => navigator.clipboard.readText()), 'p');
		await page.keyboard.press('Escape');
		await page.keyboard.type('/miss');
		assert.equal(await textOf(page, '.matched'), 'Matched: 45.00%');
	},
	async 'details and the way back stay in view in a deep graph'(page) {
		await open(page, draw(Array.from({length: 3000}, (_, i) => `f${i}`).join(';') + ' 7\n'));
		await page.locator('.scroller').evaluate((scroller) => scroller.scrollTo(0, 1e6));
		await box(page, 'f2999').hover();
		assert.equal(await textOf(page, '.name'), 'f2999');
		assert.match(await textOf(page, '.figures'), /total 7 counts, 100.00%; self 7 counts/);
		for (const selector of ['footer', 'nav']) {
			const {y, height} = await page.locator(selector).boundingBox();
			assert.ok(y >= 0 && y + height <= page.viewportSize().height);
		}
	},
	async 'thin frames are marked, found and reached'(page) {
		await open(page, draw('m;wide 90000\n' + Array.from({length: 3000}, (_, i) => `m;t${i} 1\n`).join('')));
		await page.fill('input', '^t1500$');
		for (let clicks = 0; !await box(page, 't1500').count(); clicks++) {
			assert.ok(clicks < 3);
			await page.locator('.thin.match').click();
		}
	},
	async 'it fills the window, as SVG and as HTML'(page) {
		for (const name of ['graph.svg', 'graph.html']) {
			await open(page, `${draw(SMALL, [], name)}#panel=false`);
			for (const width of [800, 2500]) {
				await page.setViewportSize({width, height: 600});
				await page.waitForFunction((wanted) => Math.abs(document.querySelector('.box rect').getBBox().width - wanted) < 45, width);
			}
		}
	},
	async 'labels are refitted, also in a frame of another page'(page) {
		const name = 'a_long_name_'.repeat(5);
		draw(`${name} 1\nother 3\n`);
		fs.writeFileSync(`${folder}/outer.html`, '<iframe src="graph.svg" style="width: 95vw; height: 90vh"></iframe>');
		await page.goto(`file://${folder}/outer.html`);
		for (const [width, label] of [[2500, `^${name}$`], [800, '^a_long_name_.*…$']]) {
			await page.setViewportSize({width, height: 600});
			const shown = box(page.frameLocator('iframe'), name);
			await shown.locator('text', {hasText: new RegExp(label)}).waitFor();
			assert.ok((await shown.locator('text').boundingBox()).width < (await shown.locator('rect').boundingBox()).width);
		}
	},
	async 'text has the contrast that WCAG asks for, light or dark'(page) {
		for (const stacks of [KINDS, CHANGES]) {
			await open(page, draw(stacks, stacks === CHANGES ? ['--scale=none'] : []));
			for (const colorScheme of ['light', 'dark']) {
				await page.emulateMedia({colorScheme});
				const pairs = await page.evaluate(() => [
					...[...document.querySelectorAll('h1, header p, button:enabled, .figures')].map((text) =>
						[getComputedStyle(text).color, getComputedStyle(text.closest('button, footer, .app')).backgroundColor]),
					...[...document.querySelectorAll('.box text')].map((text) =>
						[getComputedStyle(text).fill, getComputedStyle(text.previousSibling).fill])]);
				assert.ok(pairs.length > 12);
				for (const pair of pairs) {
					const [darker, lighter] = pair.map((color) => luminance(color.match(/\d+/g))).sort((a, b) => a - b);
					assert.ok((lighter + 0.05) / (darker + 0.05) >= 4.5, `${colorScheme}: ${pair}`);
				}
			}
		}
	},
	async 'a differential can be read without green cones or any colour'(page) {
		await open(page, draw(CHANGES, ['--scale=none']));
		const devtools = await page.context().newCDPSession(page);
		await devtools.send('Emulation.setEmulatedVisionDeficiency', {type: 'deuteranopia'});
		const [more, less, same] = [await seenColor(page, 'more'), await seenColor(page, 'less'), await seenColor(page, 'same')];
		// Yellow against blue is the axis that such eyes keep.
		const yellowness = ([red, green, blue]) => (red + green) / 2 - blue;
		assert.ok(yellowness(more) > yellowness(same) + 40 && yellowness(less) < yellowness(same) - 40, `${more} ${less} ${same}`);
		assert.deepEqual(await page.locator('.box text').allTextContents(), ['all +17%', 'less -50%', 'more +100%', 'same']);
		assert.match(await textOf(page, '.legend'), /gone, or halved.*no significant change.*new, or doubled/);
	},
	async 'dark mode changes the page and not the frames'(page) {
		await open(page, draw(SMALL));
		const colors = () => page.evaluate(() => [getComputedStyle(document.querySelector('.app')).backgroundColor,
			getComputedStyle(document.querySelectorAll('.box rect')[2]).fill]);
		const light = await colors();
		await page.emulateMedia({colorScheme: 'dark'});
		assert.deepEqual((await colors()).map((color, i) => color === light[i]), [false, true]);
	},
	async 'a differential switches widths'(page) {
		await open(page, draw(['m;lost 501\nm;kept 500\n', 'm;kept 500\nm;come 1501\n'], ['--scale=none']));
		assert.deepEqual([await widthShare(page, 'lost'), await widthShare(page, 'come')], [20, 60]);
		await box(page, 'come').hover();
		assert.match(await textOf(page, '.figures'), /total 0 counts → 1,501 counts, new/);
		await page.selectOption('select', 'before');
		assert.deepEqual([await widthShare(page, 'lost'), await box(page, 'come').count()], [50, 0]);
		await page.selectOption('select', 'after');
		assert.equal(await widthShare(page, 'come'), 75);
	},
	async 'a flame chart keeps its gaps'(page) {
		await open(page, draw('m;z 10\nm 20\nm;a 10\n', ['--flamechart']));
		assert.ok((await place(page, 'a')).x > 0.7 * (await place(page, 'all')).width);
		await box(page, 'm').hover();
		assert.match(await textOf(page, '.figures'), /self 20 counts/);
	},
	async 'names run nothing'(page) {
		const name = '</script><img src=x onerror=console.error(1)>]]>';
		for (const file of ['graph.svg', 'graph.html']) {
			await open(page, draw(`${name} 1\n`, ['--title', name], file));
			assert.equal(await textOf(page, 'h1'), name);
			assert.equal(await page.locator('img').count(), 0);
		}
	},
	async 'what the file leaves out is admitted, and still counts'(page) {
		const noise = (i) => createHash('sha256').update(String(i)).digest('hex');
		await open(page, draw('m;wide 300000\n' + Array.from({length: 100000}, (_, i) => `m;slivers;${noise(i)};scattered 1\n`).join('')));
		assert.ok(fs.statSync(`${folder}/graph.svg`).size < 3e6);
		await box(page, 'slivers').hover();
		assert.match(await textOf(page, '.figures'), /total 100,000 counts, 25.00%; self 0 counts/);
		await page.fill('input', 'wide');
		assert.equal(await textOf(page, '.matched'), 'Matched: at least 75.00%');
		await page.fill('input', 'scattered');
		assert.equal(await textOf(page, '.matched'), 'Matched: at least 25.00%');
		await press(page, 'Functions');
		assert.deepEqual(await page.locator('.functions td').allTextContents(), ['25.00%', '25.00%', 'scattered']);
	},
	async 'as an image it is a whole picture'(page) {
		const svg = fs.readFileSync(new URL(draw('only 1\n')), 'utf8');
		const [, height] = svg.match(/<svg [^>]*height="(\d+)"/), [, fill] = svg.match(/<title>only .*? fill="#(\w+)"/);
		fs.writeFileSync(`${folder}/outer.html`, '<body style="margin: 0"><img src="graph.svg">');
		await page.goto(`file://${folder}/outer.html`);
		assert.deepEqual(await pixel(page, 600, height - 20), [...Buffer.from(fill, 'hex')]);
	},
	async 'speedscope reads our export'(page, errors) {
		draw('main;parse 1200\nmain;render 34\n');
		execFileSync(process.env.COLDFLAME, ['export', `${folder}/in0`, '-o', `${folder}/export.json`]);
		await page.route(/^http/, (route) => route.abort());
		await page.goto(`file://${require.resolve('speedscope/dist/release/index.html')}`);
		await page.setInputFiles('input[type=file]', `${folder}/export.json`);
		await page.getByText('Sandwich').click();
		await page.locator('tr', {hasText: 'main'}).filter({hasText: '1,234'}).waitFor();
		// Its own complaints, about fonts and WebGL, are not ours.
		errors.length = 0;
	},
	async 'speedscope counts a stall for no function'(page, errors) {
		await page.route(/^http/, (route) => route.abort());
		await page.goto(`file://${require.resolve('speedscope/dist/release/index.html')}`);
		await page.setInputFiles('input[type=file]', stalled('stall.json'));
		await page.getByText('Sandwich').click();
		await page.locator('tr', {hasText: 'work'}).filter({hasText: '3.00ms (100%)'}).waitFor();
		errors.length = 0;
	},
	async 'DevTools reads the totals of perf from a cpuprofile'() {
		const path = `${folder}/fp.cpuprofile`, expected = {};
		execFileSync(process.env.COLDFLAME, ['export', `${TESTDATA}/fp.data`, '-s', `${TESTDATA}/symbols`, '--no-inline', '-o', path]);
		for (const {weight, functions: [leaf]} of perfSamples('fp')) expected[leaf] = (expected[leaf] ?? 0) + weight;
		assert.ok(expected.scan_index > 10);
		for (const times of await readAsDevTools(path))
			for (const name of new Set([...Object.keys(expected), ...Object.keys(times)]))
				assert.ok(name === '(idle)' || Math.abs(times[name] - (expected[name] ?? 0)) < 0.01, `${name}: ${times[name]}`);
		const [, tree] = await readAsDevTools(stalled('stall.cpuprofile'));
		assert.deepEqual([tree.work, tree['(idle)']], [3, 3]);
	},
	async 'under a strict policy the picture stays'(page, errors) {
		const svg = fs.readFileSync(new URL(draw(SMALL)));
		const server = http.createServer((_, response) => response.writeHead(200, {
			'Content-Type': 'image/svg+xml', 'Content-Security-Policy': "default-src 'none'"}).end(svg));
		await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
		await page.goto(`http://127.0.0.1:${server.address().port}/`).finally(() => server.close());
		assert.ok(await page.locator('.frames text', {hasText: 'miss'}).isVisible());
		assert.deepEqual(errors.splice(0).filter((error) => !/Content Security Policy/.test(error)), []);
	},
};

run(tests);
