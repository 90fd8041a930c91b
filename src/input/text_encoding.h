/* Turns the bytes of a text file into UTF-8 without a byte order mark. */
#pragma once

#include "base/text.h"

/*
 * UTF-16, as PowerShell's ">" writes it, is known by its mark and decoded into `storage`, which
 * must be empty. Other bytes are not checked or copied: the result is then a part of them.
 */
struct bytes text_as_utf8(struct bytes bytes, struct text *storage);
/* For the lines of UTF-8 files that were joined with cat, and so have a mark each. */
struct bytes without_byte_order_mark(struct bytes text);
