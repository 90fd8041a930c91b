const {inflateSync} = require('node:zlib');

// The data that a graph or a page holds for its script.
function inflateMetadata(document) {
	const pieces = document.match(/<metadata>([^<]*)/)[1].split(',');
	return Buffer.concat(pieces.map((piece) => inflateSync(Buffer.from(piece, 'base64'))));
}

module.exports = {inflateMetadata};
