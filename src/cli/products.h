/* The formats that can be written from a profile with no more than the shared options. */
#pragma once

#include "cli/session.h"

#define PRODUCT_NAMES "svg|html|folded|top|info|timeline|pprof|speedscope|script"

struct product {
	const char *name, *suffix;
	bool (*write)(struct session *session, const struct profile *profile,
	              struct writer *writer);
	bool needs_moments;
	bool needs_lines; /* and so must be written before profile_drop_lines() */
};

/* Null for an unknown name. */
const struct product *find_product(struct bytes name);
/* Asks for what it will need of the inputs. */
void product_prepare(const struct product *product, struct settings *settings);
