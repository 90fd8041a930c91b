#include "report/csv.h"

/* A spreadsheet runs a cell that starts like a formula, quoted or not. */
void add_csv_cell(struct text *out, const char *text)
{
	const char *first = text + strspn(text, " ");

	text_add(out, *first && strchr("=+-@", *first) ? "\"'" : "\"");
	for (; *text; text++) {
		if (*text == '"')
			text_add_char(out, '"');
		text_add_char(out, *text);
	}
	text_add(out, "\",");
}
