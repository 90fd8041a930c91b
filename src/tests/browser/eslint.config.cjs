const js = require('@eslint/js');
const globals = require('globals');

module.exports = [
	js.configs.recommended,
	{files: ['**/viewer/**/*.js', '**/*.mjs'], languageOptions: {globals: globals.browser}},
	{files: ['**/*.cjs', '**/programs/*.js'], languageOptions: {globals: {...globals.node, ...globals.browser}}},
];
