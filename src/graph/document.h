/* What the pages that are not one graph share: the batch's index and the fleet's report. */
#pragma once

#include "base/text.h"

/* The title comes next. */
#define DOCUMENT_START "<!DOCTYPE html>\n<html lang=\"en\"><meta charset=\"utf-8\"><title>"

/* Ends the title and the head. The script runs before the body is read. */
void add_document_head(struct text *out, struct bytes script);
/* Such as "1,250 captures". */
void add_counted(struct text *out, u64 count, const char *noun);
/* A space, the name and the quoted value. */
void add_attribute(struct text *out, const char *name, const char *value);
