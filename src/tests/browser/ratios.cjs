// Under --with, the viewer and the page colour by the ratio of two events. Prints TAP.
const assert = require('node:assert/strict');
const {box, draw, open, run, textOf} = require('./harness.cjs');

const HIGH = '#f0593f', USUAL = '#fbf0b4', LOW = '#1fb4f0', GREY = '#cfd2d6';

// In the first thread `shared` has 4 instructions a cycle, in the second 0.25, and in both 1, as has the whole.
function script() {
	let time = 1, text = '';
	for (const [tid, stack, event, count, period] of [
		[7, ['shared'], 'cycles', 20, 100], [7, ['shared'], 'instructions', 20, 400],
		[8, ['shared'], 'cycles', 80, 100], [8, ['shared'], 'instructions', 20, 100],
		[9, ['rare'], 'cycles', 2, 100], [9, ['rare', 'unseen'], 'instructions', 2, 100],
	]) {
		const frames = [...stack, 'main'].map((name) => `\t1000 ${name} (/bin/app)\n`).join('');
		for (let i = 0; i < count; i++) text += `app 7/${tid} ${(time += 0.01).toFixed(6)}: ${period} ${event}:\n${frames}\n`;
	}
	return text;
}

const OPTIONS = ['-e', 'cycles', '--with', 'instructions'];
const fillOf = (page, name) => box(page, name).locator('rect').getAttribute('fill');
const titleOf = (page, name) => box(page, name).locator('title').textContent();

run({
	async 'the viewer has the colours and the legend of the picture'(page) {
		await open(page, draw(script(), [...OPTIONS, '--tid']));
		assert.deepEqual(await Promise.all(['app-7/7', 'app-7/8', 'all', 'rare'].map((name) => fillOf(page, name))), [HIGH, LOW, USUAL, GREY]);
		assert.match(await titleOf(page, 'app-7/7'), /78.43% of instructions, 4 instructions per cycles/);
		assert.match(await textOf(page, '.legend'), /0.25 or less.*4 or more instructions per cycles.*too few samples/);
	},

	async 'a box that merges calls counts those that only the other event has'(page) {
		await open(page, draw(script(), [...OPTIONS, '--reverse']));
		assert.match(await titleOf(page, 'rare'), / 1 instructions per cycles, on too few samples/);
		assert.equal(await box(page, 'unseen').count(), 0);
	},

	async 'in the page, colours follow the selection'(page) {
		const url = draw(script(), OPTIONS, 'page.html');
		for (const [hash, color, ratio] of [['', USUAL, '1'], ['#threads=[7]', HIGH, '4'], ['#threads=[8]', LOW, '0.25']]) {
			await page.goto('about:blank');
			await open(page, url + hash);
			assert.equal(await fillOf(page, 'shared'), color, hash);
			assert.equal(await textOf(page, '.functions tr[title=shared] .ratio'), ratio);
		}
		assert.match(await textOf(page, '.command'), /--with instructions/);
	},
});
