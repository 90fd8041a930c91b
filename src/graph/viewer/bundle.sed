# Joins modules into one script: drops imports, exports, comments, indentation and empty lines.
# A comment must start its line, unless it is a JSDoc comment that ends on the same line.
s,/\*\*\([^*]\|\*[^/]\)*\*/ *,,g
s/^[[:space:]]*//
/^\/\*/{
	:comment
	/\*\//d
	N
	b comment
}
/^\/\//d
/^import /d
s/^export //
/^$/d
