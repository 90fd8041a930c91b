#include <inttypes.h>

#include "analysis/comparison_text.h"
#include "report/fleet.h"

#define LEFT_OUT_LISTED 20
/* With more, a function's shares are listed by step and by host, but not in a grid. */
#define MOST_GRID_HOSTS 16

static void add_heading(struct text *out, const struct terminal *terminal, const char *heading)
{
	text_add_char(out, '\n');
	set_tone(out, terminal, TONE_HEADING);
	text_add(out, heading);
	set_tone(out, terminal, TONE_PLAIN);
	text_add_char(out, '\n');
}

static void add_summary(struct text *out, const struct fleet *fleet)
{
	size_t steps = fleet->steps.count, hosts = fleet->hosts.count;
	u64 missing = (u64)steps * hosts - fleet->cells.count;

	text_add_grouped(out, fleet->captures.count);
	text_format(out, " capture%s", plural(fleet->captures.count));
	if (fleet->event)
		text_format(out, " of %s", fleet->event);
	text_format(out, ", %zu host%s, %zu step%s (%s", hosts, plural(hosts), steps, plural(steps),
	            fleet->steps.items[0]);
	if (steps > 1)
		text_format(out, " to %s", vec_last(&fleet->steps));
	text_add(out, ")");
	if (missing)
		text_format(out, "; %" PRIu64 " pair%s of host and step without a capture", missing,
		            plural(missing));
	text_add_char(out, '\n');
}

static void add_place(struct text *out, const struct fleet *fleet,
                      const struct fleet_finding *finding)
{
	const char *const *steps = fleet->steps.items;

	if (finding->kind == FINDING_ODD_HOST) {
		text_format(out, "on %s", fleet->hosts.items[finding->host]);
		if (finding->at)
			text_format(out, " since %s", steps[finding->at]);
	} else if (finding->kind != FINDING_TRANSIENT) {
		text_format(out, "since %s", steps[finding->at]);
		if (finding->at + 1 == fleet->steps.count)
			text_add(out, " (the last step, so it may yet pass)");
	} else if (finding->until == finding->at + 1) {
		text_format(out, "at %s only", steps[finding->at]);
	} else {
		text_format(out, "from %s to %s", steps[finding->at], steps[finding->until - 1]);
	}
}

static void add_finding(struct text *out, const struct terminal *terminal,
                        const struct fleet *fleet, const struct fleet_finding *finding)
{
	bool is_worse = finding->kind == FINDING_REGRESSION || finding->kind == FINDING_ODD_HOST;

	set_tone(out, terminal, is_worse ? TONE_HOT : TONE_PLAIN);
	text_format(out, "  %s", finding->shares.name);
	set_tone(out, terminal, TONE_PLAIN);
	text_add(out, "  ");
	add_change(out, finding->change);
	text_add_char(out, ' ');
	add_place(out, fleet, finding);
	if (finding->counterpart)
		text_format(out, ", moved %s %s", finding->added > 0 ? "from" : "to",
		            finding->counterpart);
	text_format(out, "\n    %s share %.1f%%, ", finding->shares.is_self ? "self" : "total",
	            100 * finding->after);
	text_format(out, "against %.1f%% %s\n    path: ", 100 * finding->before,
	            finding->kind == FINDING_ODD_HOST ? "on the other hosts" : "before");
	vec_each(name, &finding->path)
		text_format(out, "%s%s", name == finding->path.items ? "" : " > ", *name);
	set_tone(out, terminal, TONE_FAINT);
	/* It is never cut, since it is there to be pasted. */
	text_format(out, "\n    %s",
	            finding->command ? finding->command
	                             : "no diff command: its captures cannot be read one by one");
	set_tone(out, terminal, TONE_PLAIN);
	text_add_char(out, '\n');
}

static void add_findings(struct text *out, const struct terminal *terminal,
                         const struct fleet *fleet)
{
	static const struct {
		enum finding_kind kind;
		const char *heading;
	} sections[] = {{FINDING_REGRESSION, "regressions"},
	                {FINDING_IMPROVEMENT, "improvements"},
	                {FINDING_ODD_HOST, "odd hosts"},
	                {FINDING_TRANSIENT, "transient changes, which have passed"},
	                {FINDING_MOVED, "moved cost, which adds nothing"}};

	for (size_t i = 0; i < COUNT_OF(sections); i++) {
		bool is_of_hosts = sections[i].kind == FINDING_ODD_HOST;
		const fleet_finding_vec *findings =
			is_of_hosts ? &fleet->outliers : &fleet->changes;
		size_t count = 0;

		vec_each(finding, findings) {
			if (finding->kind != sections[i].kind)
				continue;
			if (!count++)
				add_heading(out, terminal, sections[i].heading);
			add_finding(out, terminal, fleet, finding);
		}
	}
	if (!fleet->changes.count && fleet->steps.count > 1)
		text_add(out, "\nno change over the steps stands out from the noise\n");
	if (!fleet->outliers.count && fleet->hosts.count > 2)
		text_add(out, "\nno host stands out from the others\n");
}

static size_t widest_name(const string_vec *names)
{
	size_t width = strlen("100.0%");

	vec_each(name, names)
		width = MAX(width, text_width(bytes_of(*name)));
	return width;
}

static void add_padded(struct text *out, const char *string, size_t width)
{
	text_format(out, "  %*s%s", (int)(width - text_width(bytes_of(string))), "", string);
}

static void add_share(struct text *out, double share, size_t width)
{
	text_format(out, "  %*.1f%%", (int)width - 1, 100 * share);
}

static void add_grid(struct text *out, const struct fleet *fleet, const struct fleet_shares *shares)
{
	size_t first = widest_name(&fleet->steps), width = widest_name(&fleet->hosts), next = 0;

	add_padded(out, "", first);
	add_padded(out, "all", width);
	vec_each(host, &fleet->hosts)
		add_padded(out, *host, width);
	for (u32 step = 0; step < fleet->steps.count; step++) {
		text_add_char(out, '\n');
		add_padded(out, fleet->steps.items[step], first);
		add_share(out, shares->by_step[step], width);
		for (u32 host = 0; host < fleet->hosts.count; host++) {
			if (next < fleet->cells.count && fleet->cells.items[next].step == step &&
			    fleet->cells.items[next].host == host)
				add_share(out, shares->by_cell[next++], width);
			else
				add_padded(out, "-", width);
		}
	}
	text_add_char(out, '\n');
	add_padded(out, "all", first);
	add_padded(out, "", width);
	for (u32 host = 0; host < fleet->hosts.count; host++)
		add_share(out, shares->by_host[host], width);
	text_add_char(out, '\n');
}

static void add_list(struct text *out, const string_vec *names, const double *shares)
{
	for (size_t i = 0; i < names->count; i++) {
		add_share(out, shares[i], strlen("100.0%"));
		text_format(out, "  %s\n", names->items[i]);
	}
}

static void add_function(struct text *out, const struct terminal *terminal,
                         const struct fleet *fleet, const struct fleet_shares *shares)
{
	SCOPED(memory) char *heading = string_format("total share of %s", shares->name);

	add_heading(out, terminal, heading);
	if (fleet->hosts.count <= MOST_GRID_HOSTS) {
		add_grid(out, fleet, shares);
		return;
	}
	add_list(out, &fleet->steps, shares->by_step);
	text_add_char(out, '\n');
	add_list(out, &fleet->hosts, shares->by_host);
}

static void add_left_out(struct text *out, const struct terminal *terminal,
                         const struct fleet *fleet)
{
	if (fleet->left_out.count)
		add_heading(out, terminal, "left out");
	for (size_t i = 0; i < MIN(fleet->left_out.count, LEFT_OUT_LISTED); i++) {
		text_add(out, "  ");
		text_add_printable(out, bytes_of(fleet->left_out.items[i].path));
		text_add(out, ": ");
		text_add_printable(out, bytes_of(fleet->left_out.items[i].reason));
		text_add_char(out, '\n');
	}
	if (fleet->left_out.count > LEFT_OUT_LISTED)
		text_format(out, "  and %zu more\n", fleet->left_out.count - LEFT_OUT_LISTED);
}

void write_fleet_text(const struct fleet *fleet, const struct terminal *terminal,
                      struct writer *writer)
{
	struct text *out = &writer->text;

	add_summary(out, fleet);
	add_findings(out, terminal, fleet);
	vec_each(shares, &fleet->functions) {
		add_function(out, terminal, fleet, shares);
		writer_drain(writer);
	}
	add_left_out(out, terminal, fleet);
	if (fleet->limits.count)
		text_add_char(out, '\n');
	vec_each(limit, &fleet->limits)
		text_format(out, "note: %s\n", limit->text);
}
