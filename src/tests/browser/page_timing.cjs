// For scripts/bench: prints as JSON the seconds until a page shows (the median load), those of each move of a drag, and what it then shows.
//   usage: page_timing.cjs HTML
const {launch} = require('./chromium.cjs');

const MOVES = 12, LOADS = 3;

// Runs in the page. From each move of the pointer until what it caused has been painted.
function timeMoves() {
	window.moves = [];
	addEventListener('pointermove', () => {
		const start = performance.now();
		// The page draws in the next frame, and asks for it after this listener has.
		window.moves.push(new Promise((done) => requestAnimationFrame(() => setTimeout(() => done((performance.now() - start) / 1000)))));
	}, {capture: true});
}

async function main() {
	const browser = await launch();
	const page = await browser.newPage({viewport: {width: 1400, height: 900}});
	await page.addInitScript(() => {
		const poll = () => (document.querySelector('.box') ? setTimeout(() => window.shown = performance.now() / 1000) : requestAnimationFrame(poll));
		poll();
	});
	// On a busy machine, the main thread's processor time says more than the clock.
	const session = await page.context().newCDPSession(page);
	await session.send('Performance.enable', {timeDomain: 'threadTicks'});
	const processorTime = async () => (await session.send('Performance.getMetrics')).metrics.find(({name}) => name === 'TaskDuration').value;
	const loads = [];
	for (let load = 0; load < LOADS; load++) {
		// A user's browser is already running.
		await page.goto('about:blank');
		await page.screenshot();
		await page.goto(`file://${process.argv[2]}`);
		loads.push({shown: await (await page.waitForFunction(() => window.shown)).jsonValue(), busyShowing: await processorTime()});
	}
	const {shown, busyShowing} = loads.sort((a, b) => a.shown - b.shown)[LOADS >> 1];
	const lane = await page.locator('.sum canvas').boundingBox(), y = lane.y + lane.height / 2, commands = new Set();
	await page.mouse.move(lane.x + 0.1 * lane.width, y);
	await page.mouse.down();
	await page.evaluate(timeMoves);
	const beforeMoves = await processorTime();
	for (let move = 1; move <= MOVES; move++) {
		await page.mouse.move(lane.x + (0.1 + 0.8 * move / MOVES) * lane.width, y);
		await page.evaluate(() => Promise.all(window.moves));
		commands.add(await page.textContent('.command'));
	}
	const busyMoving = (await processorTime() - beforeMoves) / MOVES;
	if (commands.size !== MOVES) throw new Error('the page did not follow each move');
	await page.mouse.up();
	console.log(JSON.stringify({
		shown, busyShowing, busyMoving,
		moves: await page.evaluate(() => Promise.all(window.moves)),
		command: await page.textContent('.command'),
		samples: (await page.locator('.functions td.samples').allTextContents()).map((text) => Number(text.replaceAll(',', ''))),
	}));
	await browser.close();
}

main();
