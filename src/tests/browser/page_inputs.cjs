// What the tests of the page's data share: inputs of every kind, seeded choices, and TAP.
const {execFileSync, spawnSync} = require('node:child_process');
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');
const {inflateMetadata} = require('./metadata.cjs');

const TESTDATA = path.resolve(__dirname, '../../../testdata'), SHOP = ['-s', `${TESTDATA}/symbols`];
const folder = fs.mkdtempSync(`${os.tmpdir()}/page-`);

const coldflame = (...words) => execFileSync(process.env.COLDFLAME, [...words, '-q'], {cwd: folder, stdio: 'pipe'}).toString();

// Runs a line as the page shows it. Null if it selects nothing.
function runAsJson(line, ...words) {
	const script = `coldflame() { "$COLDFLAME" "$@"; }; ${line} --json -q "$@"`;
	const {status, stdout, stderr} = spawnSync('sh', ['-c', script, 'sh', ...words], {cwd: folder, encoding: 'utf8', maxBuffer: 2 ** 30});
	if (status === 1 && /no samples?\b|no (function|stack) matches|none of/i.test(stderr)) return null;
	if (status !== 0) throw new Error(`${line}: ${stderr}`);
	return JSON.parse(stdout);
}

// Park and Miller's generator.
function seeded(seed) {
	const next = () => (seed = seed * 48271 % 2147483647) / 2147483647;
	for (let i = 0; i < 5; i++) next();
	return {next, pick: (list) => list[Math.floor(next() * list.length)]};
}

// Three seconds of perf script text with uneven periods and awkward names. Times are whole steps of the page.
function writeServer(name, threads, seed) {
	const {next, pick} = seeded(seed), samples = [];
	const functions = ['parse', 'main.(*Server).Handle', "it's", '</script><b>', 'a$b[0]', 'copy', 'copy.isra.0', 'hash', 'walk'];
	for (let tick = 0; tick < 30000; tick += 1 + Math.floor(next() * 10)) {
		const stack = Array.from({length: 1 + Math.floor(next() * 3)}, () => pick(functions));
		if (tick > 12000 && tick < 16000 && next() < 0.3) stack.unshift(next() < 0.9 ? 'collect' : 'hash');
		const frames = [...stack, 'main'].map((frame) => `\t10 ${frame} (${frame === 'hash' ? pick(['/lib/libz.so', '/bin/server']) : '/bin/server'})\n`);
		samples.push(`${pick(threads)} ${(seed + tick / 1e4).toFixed(6)}: ${1000 + Math.floor(next() * 500)} cycles:\n${frames.join('')}\n`);
	}
	fs.writeFileSync(`${folder}/${name}`, samples.join(''));
	return name;
}

// The Python lines make `capture` with capture_writer.py.
function writeCapture(name, lines) {
	const script = `from capture_writer import *\n${lines}\nopen("${name}", "wb").write(bytes(capture))
open("perf-7.map", "w").write(perf_map(*(f"f{i}" for i in range(200))))`;
	execFileSync('python3', ['-B', '-c', script], {cwd: folder, env: {...process.env, PYTHONPATH: path.dirname(__dirname)}});
	return name;
}

const SERVER = writeServer("a server's.script", ['server 7/7', 'worker 7/8', 'logger 9/9'], 100);
const OTHER_SERVER = writeServer('other.script', ['proxy 8/8', 'proxy 8/11'], 5000);
const WAIT = `${TESTDATA}/wait.data.xz`;

function converted(name, command, ...words) {
	coldflame(command, ...words, '-o', name);
	return name;
}

// The words that follow `coldflame svg`.
const INPUTS = {
	'waits': () => [WAIT, ...SHOP],
	'a group of events': () => [`${TESTDATA}/group.data.xz`, ...SHOP],
	'inputs that share a thread id': () => [SERVER, OTHER_SERVER],
	'filters': () => [WAIT, ...SHOP, '--wall', '--time', '20.0037ms,200.0051ms', '--ignore', 'scan_index', '--tids', '7466,7468'],
	'a stored profile, weighed by samples': () => [converted('wait.cfp', 'export', WAIT, ...SHOP), '--weight', 'samples'],
	'pprof': () => [converted('fp.pb.gz', 'export', `${TESTDATA}/fp.data`, ...SHOP)],
	'folded text beside a capture': () => [converted('fp.folded', 'fold', `${TESTDATA}/fp.data`, ...SHOP), `${TESTDATA}/fp.data`, ...SHOP],
};

const writePage = (...words) => `${folder}/${converted('page.html', 'svg', ...words)}`;
const dataOf = (file) => inflateMetadata(fs.readFileSync(file, 'utf8'));
const viewerModule = (name) => import(`../../graph/viewer/${name}.js`);
const readPage = async (file) => (await viewerModule('page/recording')).readRecording(dataOf(file));

// The page's part of a state. Ranges are not on its steps.
function randomChoice({events, threads, duration}, {next, pick}) {
	const tids = threads.filter(() => next() < 0.5).map(({tid}) => tid);
	return {
		event: pick(events).name,
		time: duration && next() < 0.85 ? [next() * duration, next() * duration].sort((a, b) => a - b) : null,
		threads: tids.length && next() < 0.7 ? tids : null,
	};
}

async function runTests(tests) {
	const chosen = Object.entries(tests).filter(([name]) => name.match(process.env.ONLY ?? ''));
	console.log(`1..${chosen.length}`);
	for (const [number, [name, test]] of chosen.entries()) {
		const failure = await test().then(() => null, (error) => error);
		console.log(`${failure ? 'not ok' : 'ok'} ${number + 1} ${name}`);
		if (failure) console.log(String(failure.stack).replace(/^/gm, '# '));
	}
	fs.rmSync(folder, {recursive: true});
}

module.exports = {
	coldflame, dataOf, folder, INPUTS, OTHER_SERVER, randomChoice, readPage, runAsJson, runTests, seeded, SERVER, SHOP, TESTDATA,
	viewerModule, WAIT, writeCapture, writePage,
};
