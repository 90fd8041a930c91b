/* The formats that can be written from a profile with no more than the shared options. */
#pragma once

#include "cli/session.h"

#define PRODUCT_NAMES "svg|html|folded|top|info|timeline|pprof|speedscope|script"

struct product {
	const char *name, *suffix;
	bool (*write)(struct session *session, const struct profile *profile,
	              struct writer *writer);
	bool needs_moments, needs_lines, is_graph;
	bool suits_terminal;
};

/* In the order in which one profile can be written as several. Ends with a null name. */
extern const struct product products[];

/* Null for an unknown name. */
const struct product *find_product(struct bytes name);
/* Asks for what it will need of the inputs. */
void product_prepare(const struct product *product, struct settings *settings);
/* Writes it to a file, and may leave the profile unfit for the products before it. */
bool product_save(const struct product *product, struct session *session, struct profile *profile,
                  const char *path);
/* The whole of a command that merges its inputs into the product. */
enum exit_status product_run(const char *name, struct session *session);

/* What follows --time in a command that isolates a burst of these inputs. */
void add_burst_arguments(const struct settings *settings, const char *const *paths, size_t count,
                         struct text *arguments);
