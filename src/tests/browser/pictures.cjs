// The pictures that need no script, as a browser lays them out. Prints TAP.
const assert = require('node:assert/strict');
const {execFileSync} = require('node:child_process');
const fs = require('node:fs');
const os = require('node:os');
const {launch} = require('./chromium.cjs');

const folder = fs.mkdtempSync(`${os.tmpdir()}/pictures-`);

function input(name, text) {
	fs.writeFileSync(`${folder}/${name}`, text);
	return `${folder}/${name}`;
}

async function show(page, ...words) {
	execFileSync(process.env.COLDFLAME, [...words, '-q', '-o', `${folder}/picture.svg`]);
	await page.goto(`file://${folder}/picture.svg`);
}

// A sample every 5 ms for 10 s. From 4 s to 5 s they are in another function.
function recording(name) {
	const sample = (i) => `p 7 ${(100 + i / 200).toFixed(6)}: 5000000 cpu-clock:\n` +
		`\t10 ${i >= 800 && i < 1000 ? 'stall'.repeat(12) : 'work'} (/p)\n\n`;
	return input(name, Array.from({length: 2000}, (_, i) => sample(i)).join(''));
}

const texts = (page, selector) => page.locator(selector).allTextContents();
const lightness = (page, selector) => page.locator(selector).first().evaluate(
	(element) => Math.max(...getComputedStyle(element).fill.match(/\d+/g).map(Number)));

const tests = {
	async 'a timeline draws only the time that was asked for'(page) {
		await show(page, 'timeline', recording('steady'), '--time', '2.5,8');
		const cells = (await texts(page, 'rect title')).map((title) => title.match(/([\d.]+) s: (\d+)/).slice(1).map(Number));
		assert.deepEqual(cells.filter(([time, samples]) => time < 2.5 || time >= 8 || !samples), []);
		assert.equal(cells.reduce((sum, [, samples]) => sum + samples, 0), 1100);
		assert.ok((await texts(page, 'text')).some((text) => text.includes('with --time 2.5,8')));
	},
	async 'the text of a timeline is all on its page'(page) {
		const path = recording('a-long-name-é-'.repeat(14));
		await show(page, 'timeline', path);
		const outside = await page.locator('svg').evaluate((svg) => [...svg.querySelectorAll('text')].filter((text) => {
			const box = text.getBBox();
			return box.x < 0 || box.x + box.width > svg.width.baseVal.value || box.y + box.height > svg.height.baseVal.value;
		}).map((text) => text.textContent));
		assert.deepEqual(outside, []);
		assert.match((await texts(page, 'text')).at(-1), /^coldflame svg .*(a-long-name.*){14}/);
	},
	async 'a timeline follows the colour scheme'(page) {
		await show(page, 'timeline', recording('steady'));
		assert.ok(await lightness(page, '.paper') > 200 && await lightness(page, 'text') < 60);
		await page.emulateMedia({colorScheme: 'dark'});
		assert.ok(await lightness(page, '.paper') < 60 && await lightness(page, 'text') > 200);
	},
	async 'colours by module have a legend'(page) {
		const stack = 'p 7 1.0: 1 cycles:\n\t10 write (/lib/libc.so.6)\n\t20 serve (/bin/<b>&)\n\t30 main (/bin/<b>&)\n';
		await show(page, 'svg', input('modules', stack), '--colors', 'module');
		assert.deepEqual(await texts(page, '.ink rect + text'), ['<b>&', 'libc.so.6', 'thread']);
	},
	async 'labels stay in their rows'(page) {
		for (const options of [['--fontsize', '20'], ['--height', '10']]) {
			await show(page, 'svg', input('rows', 'main;Égypt 1\n'), ...options);
			const overflows = await page.locator('.frames g').evaluateAll((frames) => frames.map((frame) => {
				const [box, label] = ['rect', 'text'].map((tag) => frame.querySelector(tag).getBBox());
				return label.y < box.y - 1 || label.y + label.height > box.y + box.height + 1;
			}));
			assert.deepEqual(overflows, [false, false, false], options.join(' '));
		}
	},
	async 'a differential gives the size of what is new or gone, and names it whole'(page) {
		await show(page, 'diff', input('before', 'main;same 9000\nmain;old_cache 1001\n'),
			input('after', 'main;same 9000\nmain;audit_log 701\n'));
		const header = (await texts(page, '.ink text')).join(' ');
		assert.match(header, /audit_log new \(7\.2% of after\).*old_cache gone \(10\.0% of before\)/);
		const labels = await texts(page, '.frames text');
		assert.ok(labels.includes('audit_log') && labels.includes('old_cache gone'), labels.join());
	},
};

(async () => {
	const browser = await launch();
	console.log(`1..${Object.keys(tests).length}`);
	for (const [number, [name, test]] of Object.entries(tests).entries()) {
		const page = await browser.newPage({javaScriptEnabled: false});
		const failure = await test(page).catch((error) => error.stack);
		console.log(`${failure ? 'not ok' : 'ok'} ${number + 1} ${name}`);
		for (const line of failure?.split('\n') ?? []) console.log(`# ${line}`);
		await page.close();
	}
	await browser.close();
	fs.rmSync(folder, {recursive: true});
})();
