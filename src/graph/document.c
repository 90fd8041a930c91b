#include "graph/document.h"

#include "graph/picture.h"

static const u8 style[] = {
#include "graph/viewer/report.css.inc"
};

void add_document_head(struct text *out, struct bytes script)
{
	text_add(out, "</title>\n<meta name=\"viewport\" content=\"width=device-width\">"
	              "<link rel=\"icon\" href=\"data:,\">\n<style>");
	text_add_bytes(out, (struct bytes){style, sizeof(style)});
	text_add(out, "</style>\n<script>\n(() => {\n'use strict';");
	text_add_bytes(out, script);
	text_add(out, "})();\n</script>\n");
}

void add_counted(struct text *out, u64 count, const char *noun)
{
	text_add_grouped(out, count);
	text_format(out, " %s%s", noun, plural(count));
}

void add_attribute(struct text *out, const char *name, const char *value)
{
	text_format(out, " %s=\"", name);
	for (const char *at = value; *at; at++) {
		if (*at == '"')
			text_add(out, "&quot;");
		else
			add_xml(out, (struct bytes){(const u8 *)at, 1});
	}
	text_add_char(out, '"');
}
