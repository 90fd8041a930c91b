// Keeps Node's interpreter, compiler, collector and native libraries busy.   usage: service.js SECONDS
const {createHash} = require('node:crypto');
const {inspect} = require('node:util');
const {gunzipSync, gzipSync} = require('node:zlib');

const pick = limit => Math.floor(Math.random() * limit);
const grow = height => ({label: pick(1e9).toString(36), branches: Array.from({length: height && pick(5)}, () => grow(height - 1))});
const chores = [
	tree => JSON.parse(gunzipSync(gzipSync(JSON.stringify(tree)))),
	tree => createHash('sha1').update(inspect(tree, {depth: 9})).digest(),
	tree => JSON.stringify(tree).split(/\W+/).sort((a, b) => a.localeCompare(b)),
	tree => new Function('tree', `return tree.branches.length * ${pick(1e4)}`)(tree),
];

for (const end = Date.now() + 1000 * process.argv[2]; Date.now() < end;) chores[pick(chores.length)](grow(4));
