/* The few things that our JSON outputs need beyond jansson. */
#pragma once

#include <jansson.h>

#include "base/error.h"
#include "base/writer.h"

/* Of every JSON document; keys are only ever added. */
#define JSON_VERSION 1

/* Null gives JSON's null. Bytes that are not printable are escaped as in any other output. */
json_t *json_text(const char *string);
json_t *json_count(u64 count);
json_t *json_notes(const struct notes *notes);
/* JSON has no number for what is infinite, so that is null. */
json_t *json_number(double number);
/* The same string, quoted, for a document that is too large to build. */
void add_json_string(struct text *out, const char *string);
/* Consumes the document. */
void write_json(json_t *document, struct writer *writer);
