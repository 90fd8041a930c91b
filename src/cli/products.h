/* The formats that can be written from a view with no more than the shared options. */
#pragma once

#include "analysis/burst_text.h"
#include "cli/session.h"

#define PRODUCT_NAMES "svg|html|folded|top|info|timeline|cfp|pprof|speedscope|cpuprofile|script"

struct product {
	const char *name, *suffix;
	/* A product without these two is the output format of its name in formats/registry.h. */
	bool (*write)(struct session *session, const struct view *view, struct writer *writer);
	struct view_needs needs;
	bool is_graph, suits_terminal;
	bool is_page;   /* cli/page.h writes it from the view and the profiles */
	bool is_stored; /* cli/storing.h writes it from the profiles; its view gives the warnings */
};

/* In the order in which one view can be written as several. Ends with a null name. */
extern const struct product products[];

/* Null for an unknown name. */
const struct product *find_product(struct bytes name);
struct view_needs product_needs(const struct product *product, const struct settings *settings);
/* Writes it to a file, and may leave the view unfit for the products before it. */
bool product_save(const struct product *product, struct session *session,
                  const struct collector *collector, struct view *view, const char *path);
/* The whole of a command that merges its inputs into the product. */
enum exit_status product_run(const char *name, struct session *session);

/* Points into `arguments`. */
struct timeline_report timeline_report_of(const struct view *view, const struct timeline *timeline,
                                          struct text *arguments);
/* What follows --time in a command that isolates a burst of these inputs. */
void add_burst_arguments(const struct settings *settings, const char *const *paths, size_t count,
                         struct text *arguments);
