// For scripts/bench: prints the seconds until a graph shows, and those of its slowest zoom.   usage: timing.cjs SVG
const {launch} = require('./chromium.cjs');

async function main() {
	const browser = await launch();
	const page = await browser.newPage({viewport: {width: 1400, height: 900}});
	await page.goto(`file://${process.argv[2]}`);
	await page.waitForSelector('.box');
	const seconds = await page.evaluate(async () => {
		const painted = () => new Promise(done => requestAnimationFrame(() => setTimeout(done)));
		await painted();
		const shown = performance.now();
		let slowest = 0;
		for (const index of [2, 4, 0, 3, 0]) {
			const before = location.hash, start = performance.now();
			document.querySelectorAll('.box')[index].dispatchEvent(new MouseEvent('click', {bubbles: true}));
			await painted();
			slowest = Math.max(slowest, performance.now() - start);
			if (location.hash === before) throw new Error(`box ${index} did not zoom`);
		}
		return [shown / 1000, slowest / 1000];
	});
	console.log(seconds.join(' '));
	await browser.close();
}

main();
