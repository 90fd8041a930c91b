// Starts the Chromium that is on PATH, or the one that $CHROMIUM names.
const {execSync} = require('node:child_process');
const {chromium} = require('playwright-core');

exports.launch = () => chromium.launch({
	executablePath: process.env.CHROMIUM ?? execSync('command -v chromium || command -v chromium-browser').toString().trim(),
	args: ['--enable-unsafe-swiftshader', '--disable-background-networking', '--disable-component-update'],
});
