#include "graph/fleet_page.h"

#include "analysis/comparison_text.h"
#include "graph/document.h"
#include "graph/fleet_figure.h"
#include "graph/picture.h"

#define MOST_FINDINGS 10U /* of each kind */
#define MOST_FUNCTIONS 10U
#define MOST_DIFFERENTIALS 8
#define ROOM_FOR_DIFFERENTIALS (8 * MIB)
#define MOST_LISTED 200U
#define LONGEST_COMMAND (64 * KIB)
#define NAME_WIDTH 300
#define CALLERS_SHOWN 8U

static const u8 script[] = {
#include "graph/viewer/fleet.js.inc"
};

/* In the order of the page. */
static const struct kind {
	enum finding_kind kind;
	const char *noun, *class;
} kinds[] = {
	{FINDING_REGRESSION, "regression", "regression"},
	{FINDING_ODD_HOST, "odd host", "odd-host"},
	{FINDING_IMPROVEMENT, "improvement", "improvement"},
	{FINDING_TRANSIENT, "passing change", "transient"},
	{FINDING_MOVED, "moved cost", "moved"},
};

struct page {
	const struct fleet *fleet;
	struct differential_source differentials;
	struct text *out;
	size_t differential_count, differential_bytes;
};

static void add_name(struct text *out, const char *name)
{
	SCOPED(text) struct text shortened = {0};

	text_add_shortened(&shortened, name, NAME_WIDTH);
	add_xml(out, text_bytes(&shortened));
}

static void add_remark(struct text *out, const char *remark)
{
	text_add(out, "<p class=\"faint\">");
	add_xml(out, bytes_of(remark));
	text_add(out, "</p>\n");
}

static void add_omission(struct text *out, size_t count, size_t most)
{
	if (count > most)
		text_format(out, "<p class=\"omitted\">%zu more are only in the JSON output.</p>\n",
		            count - most);
}

static const fleet_finding_vec *findings_with(const struct fleet *fleet, const struct kind *kind)
{
	return kind->kind == FINDING_ODD_HOST ? &fleet->outliers : &fleet->changes;
}

static size_t count_findings(const struct fleet *fleet, const struct kind *kind)
{
	size_t count = 0;

	vec_each(finding, findings_with(fleet, kind))
		count += finding->kind == kind->kind;
	return count;
}

static void add_place(struct text *out, const struct fleet *fleet,
                      const struct fleet_finding *finding)
{
	if (finding->kind == FINDING_ODD_HOST) {
		text_add(out, "on ");
		add_name(out, fleet->hosts.items[finding->host]);
		if (!finding->at)
			return;
		text_add_char(out, ' ');
	}
	bool passes = finding->kind == FINDING_TRANSIENT;

	text_add(out, passes && finding->until == finding->at + 1 ? "only at " : "from ");
	add_name(out, fleet->steps.items[finding->at]);
	if (passes && finding->until > finding->at + 1) {
		text_add(out, " to ");
		add_name(out, fleet->steps.items[finding->until - 1]);
	}
}

static void add_levels(struct text *out, const struct fleet_finding *finding)
{
	bool is_host = finding->kind == FINDING_ODD_HOST;

	text_add(out, "<p class=\"levels\"><b>");
	add_change(out, finding->change);
	text_add(out, "</b>: ");
	add_percentage(out, finding->after);
	text_add(out, finding->shares.is_self ? " self, against " : " total, against ");
	add_percentage(out, finding->before);
	text_add(out, is_host ? " on the other hosts." : " before.");
	if (finding->counterpart) {
		text_add(out, finding->added > 0 ? " The cost came from <code>"
		                                 : " The cost went to <code>");
		add_name(out, finding->counterpart);
		text_add(out, "</code>.");
	}
	text_add(out, "</p>\n");
}

static void add_path(struct text *out, const string_vec *path)
{
	size_t first = path->count - MIN(path->count, CALLERS_SHOWN + 1);

	text_add(out, first ? "<p class=\"path\">… › " : "<p class=\"path\">");
	for (size_t i = first; i < path->count; i++) {
		if (i > first)
			text_add(out, " › ");
		add_name(out, path->items[i]);
	}
	text_add(out, "</p>\n");
}

static void add_command(struct text *out, const char *command)
{
	if (strlen(command) > LONGEST_COMMAND) {
		add_remark(out,
		           "The command that shows it is too long for this page; the JSON output "
		           "has it.");
		return;
	}
	text_add(out, "<pre class=\"diff-command\">");
	add_xml(out, bytes_of(command));
	text_add(out, "</pre>\n");
}

static void add_differential(struct page *page, const struct fleet_finding *finding)
{
	SCOPED(text) struct text svg = {0}, note = {0};
	bool has_turn = page->differential_count++ < MOST_DIFFERENTIALS;

	if (has_turn)
		page->differentials.draw(page->differentials.context, finding, &svg, &note);
	if (!has_turn || page->differential_bytes + svg.count > ROOM_FOR_DIFFERENTIALS) {
		add_remark(page->out, "Its differential is left out, to keep this file small.");
		return;
	}
	if (!svg.count) {
		add_remark(page->out, text_string(&note));
		return;
	}
	page->differential_bytes += svg.count;
	text_add(page->out, "<details class=\"differential\"><summary>Differential</summary>\n");
	text_add_bytes(page->out, text_bytes(&svg));
	text_add(page->out, "</details>\n");
}

static void add_finding(struct page *page, const struct kind *kind,
                        const struct fleet_finding *finding)
{
	struct text *out = page->out;

	text_format(out, "<section class=\"finding\"><h2><span class=\"kind\">%s</span> <code>",
	            kind->noun);
	add_name(out, finding->shares.name);
	text_add(out, "</code> <span class=\"place\">");
	add_place(out, page->fleet, finding);
	text_add(out, "</span></h2>\n");
	add_levels(out, finding);
	add_path(out, &finding->path);
	add_share_figure(out, page->fleet, &finding->shares, finding);
	if (finding->command)
		add_command(out, finding->command);
	add_differential(page, finding);
	text_add(out, "</section>\n");
}

static void add_findings(struct page *page, const struct kind *kind)
{
	size_t count = 0;

	text_format(page->out, "<div id=\"%s\" class=\"%s\">", kind->class, kind->class);
	vec_each(finding, findings_with(page->fleet, kind))
		if (finding->kind == kind->kind && count++ < MOST_FINDINGS)
			add_finding(page, kind, finding);
	add_omission(page->out, count, MOST_FINDINGS);
	text_add(page->out, "</div>\n");
}

static void add_functions(struct text *out, const struct fleet *fleet)
{
	for (size_t i = 0; i < MIN(fleet->functions.count, MOST_FUNCTIONS); i++) {
		text_add(out, "<section class=\"function\"><h2>Share of <code>");
		add_name(out, fleet->functions.items[i].name);
		text_add(out, "</code></h2>\n");
		add_share_figure(out, fleet, &fleet->functions.items[i], NULL);
		text_add(out, "</section>\n");
	}
	add_omission(out, fleet->functions.count, MOST_FUNCTIONS);
}

static void add_input(struct text *out, const char *path, const char *remark)
{
	text_add(out, "<li><code>");
	add_name(out, path);
	text_add(out, "</code>: ");
	add_name(out, remark);
	text_add_char(out, '\n');
}

static void add_left_out(struct text *out, const struct fleet *fleet)
{
	if (!fleet->left_out.count)
		return;
	text_add(out, "<section id=\"left-out\"><h2>Left out</h2><ul>\n");
	for (size_t i = 0; i < MIN(fleet->left_out.count, MOST_LISTED); i++)
		add_input(out, fleet->left_out.items[i].path, fleet->left_out.items[i].reason);
	text_add(out, "</ul>");
	add_omission(out, fleet->left_out.count, MOST_LISTED);
	text_add(out, "</section>\n");
}

static void add_captures(struct text *out, const struct fleet *fleet)
{
	SCOPED(text) struct text list = {0};
	size_t flawed = 0;

	text_add(out, "<section id=\"samples\"><h2>Samples</h2>\n");
	add_sample_figure(out, fleet);
	vec_each(capture, &fleet->captures)
		if (capture->flaws && flawed++ < MOST_LISTED)
			add_input(&list, capture->origin ? capture->origin : capture->path,
			          capture->flaws);
	if (flawed) {
		text_add(out, "<details><summary>Used in spite of flaws: ");
		add_counted(out, flawed, "capture");
		text_format(out, "</summary><ul>\n%s</ul>", text_string(&list));
		if (flawed > MOST_LISTED)
			text_format(out, "<p class=\"omitted\">And %zu more.</p>",
			            flawed - MOST_LISTED);
		text_add(out, "</details>");
	}
	text_add(out, "</section>\n");
}

static void add_overview(struct text *out, const struct fleet *fleet)
{
	text_add(out, "<p id=\"overview\">");
	for (size_t i = 0; i < COUNT_OF(kinds); i++) {
		size_t count = count_findings(fleet, &kinds[i]);

		if (!count)
			continue;
		text_format(out, "<a class=\"%s\" href=\"#%s\">", kinds[i].class, kinds[i].class);
		add_counted(out, count, kinds[i].noun);
		text_add(out, "</a> ");
	}
	if (!fleet->changes.count && !fleet->outliers.count)
		text_add(out, "No change and no odd host was found. ");
	if (fleet->left_out.count) {
		text_add(out, "<a href=\"#left-out\">");
		add_counted(out, fleet->left_out.count, "input");
		text_add(out, " left out</a>");
	}
	text_add(out, "</p>\n");
	vec_each(limit, &fleet->limits) {
		SCOPED(memory) char *note = string_format("Note: %s.", limit->text);

		add_remark(out, note);
	}
	if (fleet->steps.count > 1 &&
	    (fleet->changes.count || fleet->outliers.count || fleet->functions.count))
		add_remark(out,
		           "In a chart the line is the mean share of the hosts, and the band their "
		           "range. A change is measured against the functions that stayed as they "
		           "were.");
}

static void add_title(struct text *out, const struct fleet *fleet)
{
	add_counted(out, fleet->captures.count, "capture");
	text_add(out, " of ");
	add_counted(out, fleet->hosts.count, "host");
	text_add(out, " over ");
	add_counted(out, fleet->steps.count, "step");
}

void write_fleet_page(const struct fleet *fleet, struct differential_source differentials,
                      struct writer *writer)
{
	struct text *out = &writer->text;
	struct page page = {fleet, differentials, out};

	text_add(out, DOCUMENT_START);
	add_title(out, fleet);
	add_document_head(out, (struct bytes){script, sizeof(script)});
	text_add(out, "<body class=\"fleet\"><h1>");
	add_title(out, fleet);
	if (fleet->event) {
		text_add(out, " <small>");
		add_name(out, fleet->event);
		text_add(out, "</small>");
	}
	text_add(out, "</h1>\n");
	add_overview(out, fleet);
	add_functions(out, fleet);
	for (size_t i = 0; i < COUNT_OF(kinds); i++)
		add_findings(&page, &kinds[i]);
	add_captures(out, fleet);
	add_left_out(out, fleet);
	text_add(out, "</body></html>\n");
}
