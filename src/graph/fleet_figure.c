#include "graph/fleet_figure.h"

#include <math.h>

#include "graph/document.h"
#include "graph/picture.h"

/* These keep a figure's size apart from the fleet's. */
#define CHART_COLUMNS 400U
#define GRID_COLUMNS 60U
#define GRID_ROWS 24U
#define LABEL_WIDTH 40

/* About its size in pixels. Chromium blurs the lines of a drawing that it stretches far. */
#define CHART_WIDTH 1200U
#define CHART_HEIGHT 100.0

struct figure {
	const struct fleet *fleet;
	const float *values; /* by cell */
	void (*add_value)(struct text *out, double value);
	const struct fleet_finding *finding; /* or null */
	u32 odd_host;                        /* or NO_ID */
};

/* Of the values of some cells. */
struct spread {
	double low, high, sum;
	u32 count;
};

static void spread_add(struct spread *spread, double value)
{
	spread->low = spread->count ? MIN(spread->low, value) : value;
	spread->high = MAX(spread->high, value);
	spread->sum += value;
	spread->count++;
}

static double spread_mean(const struct spread *spread)
{
	return spread->count ? spread->sum / spread->count : 0;
}

void add_percentage(struct text *out, double share)
{
	text_format(out, "%.*f%%", share > 0 && share < 0.01 ? 2 : 1, 100 * share);
}

static void add_sample_count(struct text *out, double samples)
{
	add_counted(out, (u64)round(samples), "sample");
}

static void add_label(struct text *out, const char *name)
{
	SCOPED(text) struct text label = {0};

	text_add_shortened(&label, name, LABEL_WIDTH);
	add_xml(out, text_bytes(&label));
}

/* Where there are more steps than columns, neighbours share one. */
static u32 column_of(const struct fleet *fleet, u32 step, u32 columns)
{
	return (u32)((u64)step * columns / fleet->steps.count);
}

static u32 first_step_of(const struct fleet *fleet, u32 column, u32 columns)
{
	return (u32)(((u64)column * fleet->steps.count + columns - 1) / columns);
}

/* By column, of one host. For NO_ID, of all but the odd one. To be freed. */
static struct spread *spreads_of(const struct figure *figure, u32 host, u32 columns)
{
	const struct fleet *fleet = figure->fleet;
	struct spread *spreads = NEW_ARRAY(struct spread, columns);

	for (size_t i = 0; i < fleet->cells.count; i++) {
		const struct fleet_cell *cell = &fleet->cells.items[i];

		if (host == NO_ID ? cell->host != figure->odd_host : cell->host == host)
			spread_add(&spreads[column_of(fleet, cell->step, columns)],
			           figure->values[i]);
	}
	return spreads;
}

struct chart {
	struct text *out;
	u32 columns, column_width;
	double top; /* the value there; the bottom is zero */
};

static double y_of(const struct chart *chart, double value)
{
	return CHART_HEIGHT * (1 - value / chart->top);
}

static void draw_ranges(const struct chart *chart, const struct spread *spreads)
{
	text_add(chart->out, "<path class=\"range\" d=\"");
	for (u32 i = 0; i < chart->columns; i++)
		if (spreads[i].count > 1)
			text_format(chart->out, "M%u %.1fh%uV%.1fH%uz", i * chart->column_width,
			            y_of(chart, spreads[i].low), chart->column_width,
			            y_of(chart, spreads[i].high), i * chart->column_width);
	text_add(chart->out, "\"/>");
}

/* Level within a column, and broken where there is no capture. */
static void draw_means(const struct chart *chart, const struct spread *spreads, const char *class)
{
	text_format(chart->out, "<path class=\"%s\" d=\"", class);
	for (u32 i = 0; i < chart->columns; i++) {
		bool continues = i && spreads[i - 1].count;

		if (spreads[i].count)
			text_format(chart->out, "%c%u %.1fh%u", continues ? 'L' : 'M',
			            i * chart->column_width, y_of(chart, spread_mean(&spreads[i])),
			            chart->column_width);
	}
	text_add(chart->out, "\"/>");
}

static void shade_steps(const struct chart *chart, const struct figure *figure)
{
	const struct fleet_finding *finding = figure->finding;
	double step_width =
		(double)(chart->columns * chart->column_width) / (double)figure->fleet->steps.count;

	text_format(chart->out, "<rect class=\"changed\" x=\"%g\" width=\"%g\" height=\"%g\"/>",
	            finding->at * step_width, (finding->until - finding->at) * step_width,
	            CHART_HEIGHT);
}

static void add_chart(struct text *out, const struct figure *figure, u32 grid_columns)
{
	const struct fleet *fleet = figure->fleet;
	u32 columns = (u32)MIN(fleet->steps.count, CHART_COLUMNS);
	struct chart chart = {out, columns, CHART_WIDTH / columns, .top = 1e-4};
	SCOPED(memory) struct spread *usual = spreads_of(figure, NO_ID, chart.columns);

	for (size_t i = 0; i < fleet->cells.count; i++)
		chart.top = MAX(chart.top, figure->values[i]);
	text_add(out, "<tr class=\"chart\"><th><div><span>");
	figure->add_value(out, chart.top);
	text_format(out,
	            "</span><span>0</span></div><td colspan=\"%u\"><svg viewBox=\"0 0 %u %g\" "
	            "preserveAspectRatio=\"none\" role=\"img\" aria-label=\"Share by step\">",
	            grid_columns, chart.columns * chart.column_width, CHART_HEIGHT);
	if (figure->finding && figure->finding->at)
		shade_steps(&chart, figure);
	draw_ranges(&chart, usual);
	draw_means(&chart, usual, "mean");
	if (figure->odd_host != NO_ID) {
		SCOPED(memory)
		struct spread *odd = spreads_of(figure, figure->odd_host, chart.columns);

		draw_means(&chart, odd, "mean odd");
	}
	text_add(out, "</svg>\n");
}

static void add_axis(struct text *out, const struct fleet *fleet, u32 columns)
{
	text_format(out, "<tr class=\"axis\"><th><td colspan=\"%u\"><div><span>", columns);
	add_label(out, fleet->steps.items[0]);
	text_add(out, "</span><span>");
	if (fleet->steps.count > 1)
		add_label(out, fleet->steps.items[fleet->steps.count - 1]);
	text_add(out, "</span></div>\n");
}

/* By host: the odd one, and those whose mean is furthest from that of all. To be freed. */
static bool *choose_hosts(const struct figure *figure)
{
	const struct fleet *fleet = figure->fleet;
	SCOPED(memory) struct spread *hosts = NEW_ARRAY(struct spread, fleet->hosts.count);
	bool *is_chosen = NEW_ARRAY(bool, fleet->hosts.count);
	struct spread all = {0};

	for (size_t i = 0; i < fleet->cells.count; i++) {
		spread_add(&hosts[fleet->cells.items[i].host], figure->values[i]);
		spread_add(&all, figure->values[i]);
	}
	for (size_t row = 0; row < MIN(fleet->hosts.count, GRID_ROWS); row++) {
		u32 furthest = 0;
		double greatest = -1;

		for (u32 host = 0; host < fleet->hosts.count; host++) {
			double distance = fabs(spread_mean(&hosts[host]) - spread_mean(&all));

			if (host == figure->odd_host)
				distance = INFINITY;
			if (!is_chosen[host] && distance > greatest) {
				greatest = distance;
				furthest = host;
			}
		}
		is_chosen[furthest] = true;
	}
	return is_chosen;
}

struct grid {
	u32 columns;
	struct spread scale; /* of all cells */
};

static void add_cell(struct text *out, const struct figure *figure, const struct grid *grid,
                     u32 column, const struct spread *spread)
{
	const struct fleet *fleet = figure->fleet;
	u32 first = first_step_of(fleet, column, grid->columns);
	u32 last = first_step_of(fleet, column + 1, grid->columns) - 1;
	double mean = spread_mean(spread), span = grid->scale.high - grid->scale.low;
	SCOPED(text) struct text title = {0};

	text_add_shortened(&title, fleet->steps.items[first], LABEL_WIDTH);
	if (last > first) {
		text_add(&title, " to ");
		text_add_shortened(&title, fleet->steps.items[last], LABEL_WIDTH);
	}
	text_add(&title, ": ");
	if (spread->count) {
		figure->add_value(&title, mean);
		text_format(out, "<td style=\"--level:%.0f%%\"",
		            span > 0 ? 100 * (mean - grid->scale.low) / span : 50);
	} else {
		text_add(&title, "no capture");
		text_add(out, "<td class=\"missing\"");
	}
	add_attribute(out, "title", text_string(&title));
	text_add_char(out, '>');
}

static void add_host_row(struct text *out, const struct figure *figure, const struct grid *grid,
                         u32 host)
{
	SCOPED(memory) struct spread *spreads = spreads_of(figure, host, grid->columns);

	text_format(out, "<tr class=\"host%s\"><th", host == figure->odd_host ? " odd" : "");
	add_attribute(out, "title", figure->fleet->hosts.items[host]);
	text_add_char(out, '>');
	add_label(out, figure->fleet->hosts.items[host]);
	for (u32 column = 0; column < grid->columns; column++)
		add_cell(out, figure, grid, column, &spreads[column]);
	text_add_char(out, '\n');
}

static void add_key(struct text *out, const struct figure *figure, const struct grid *grid)
{
	const struct fleet *fleet = figure->fleet;

	text_add(out, "<figcaption>");
	figure->add_value(out, grid->scale.low);
	text_add(out, " <i class=\"scale\"></i> ");
	figure->add_value(out, grid->scale.high);
	if (fleet->cells.count < fleet->steps.count * fleet->hosts.count)
		text_add(out, " · <i class=\"missing\"></i> no capture");
	if (fleet->steps.count > grid->columns)
		text_format(out, " · a column is the mean of up to %zu steps",
		            (fleet->steps.count + grid->columns - 1) / grid->columns);
	if (fleet->hosts.count > GRID_ROWS) {
		text_format(out, " · only the %u least usual of ", GRID_ROWS);
		add_counted(out, fleet->hosts.count, "host");
	}
	text_add(out, "</figcaption>");
}

static void add_figure(struct text *out, const struct figure *figure, bool with_chart)
{
	const struct fleet *fleet = figure->fleet;
	struct grid grid = {(u32)MIN(fleet->steps.count, GRID_COLUMNS)};

	if (!fleet->cells.count)
		return;
	SCOPED(memory) bool *is_chosen = choose_hosts(figure);

	for (size_t i = 0; i < fleet->cells.count; i++)
		spread_add(&grid.scale, figure->values[i]);
	text_add(out, "<figure><table>\n");
	if (with_chart && fleet->steps.count > 1)
		add_chart(out, figure, grid.columns);
	add_axis(out, fleet, grid.columns);
	for (u32 host = 0; host < fleet->hosts.count; host++)
		if (is_chosen[host])
			add_host_row(out, figure, &grid, host);
	text_add(out, "</table>");
	add_key(out, figure, &grid);
	text_add(out, "</figure>\n");
}

void add_share_figure(struct text *out, const struct fleet *fleet,
                      const struct fleet_shares *shares, const struct fleet_finding *finding)
{
	struct figure figure = {fleet, shares->by_cell, add_percentage, finding,
	                        finding ? finding->host : NO_ID};

	add_figure(out, &figure, true);
}

void add_sample_figure(struct text *out, const struct fleet *fleet)
{
	SCOPED(memory) float *samples = NEW_ARRAY(float, fleet->cells.count);
	struct figure figure = {fleet, samples, add_sample_count, NULL, NO_ID};

	for (size_t i = 0; i < fleet->cells.count; i++)
		samples[i] = (float)fleet->cells.items[i].samples;
	add_figure(out, &figure, false);
}
