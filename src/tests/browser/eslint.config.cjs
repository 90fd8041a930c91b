const js = require('@eslint/js');
const globals = require('globals');

module.exports = [
	js.configs.recommended,
	// The viewer's files are joined into one scope, and tsc checks the names across them.
	{files: ['**/formats/*.js'], languageOptions: {sourceType: 'script'}, rules: {'no-undef': 'off', 'no-unused-vars': ['error', {vars: 'local'}]}},
	{files: ['**/*.cjs', '**/programs/*.js'], languageOptions: {globals: {...globals.node, ...globals.browser}}},
];
