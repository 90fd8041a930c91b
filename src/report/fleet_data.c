#include <math.h>

#include "base/json.h"
#include "report/csv.h"
#include "report/fleet.h"

/* Further digits would depend on the order in which the inputs were added up. */
static json_t *json_rounded(double number)
{
	return json_number(round(number * 1e6) / 1e6);
}

static json_t *json_names(const string_vec *names)
{
	json_t *array = json_array();

	vec_each(name, names)
		json_array_append_new(array, json_text(*name));
	return array;
}

static json_t *json_shares(const double *shares, size_t count)
{
	json_t *array = json_array();

	for (size_t i = 0; i < count; i++)
		json_array_append_new(array, json_rounded(shares[i]));
	return array;
}

static const char *measure_name(const struct fleet_shares *shares)
{
	return shares->is_self ? "self" : "total";
}

/* The first step at which a passing change is over; else null. */
static const char *end_of(const struct fleet *fleet, const struct fleet_finding *finding)
{
	return finding->kind == FINDING_TRANSIENT ? fleet->steps.items[finding->until] : NULL;
}

static json_t *json_finding(const struct fleet *fleet, const struct fleet_finding *finding)
{
	json_t *object;

	if (finding->kind == FINDING_ODD_HOST)
		object = json_pack(
			"{so so so so so}", "host", json_text(fleet->hosts.items[finding->host]),
			"name", json_text(finding->shares.name), "usual",
			json_rounded(finding->before), "here", json_rounded(finding->after),
			"since", json_text(fleet->steps.items[finding->at]));
	else
		object = json_pack(
			"{so so ss so so so so}", "name", json_text(finding->shares.name), "at",
			json_text(fleet->steps.items[finding->at]), "kind",
			finding_kind_name(finding->kind), "before", json_rounded(finding->before),
			"after", json_rounded(finding->after), "until",
			json_text(end_of(fleet, finding)), "counterpart",
			json_text(finding->counterpart));
	json_object_update_new(
		object,
		json_pack("{so so ss so so so}", "change", json_rounded(finding->change), "added",
	                  json_rounded(finding->added), "measure", measure_name(&finding->shares),
	                  "path", json_names(&finding->path), "by_step",
	                  json_shares(finding->shares.by_step, fleet->steps.count), "command",
	                  json_text(finding->command)));
	return object;
}

static json_t *json_findings(const struct fleet *fleet, const fleet_finding_vec *findings)
{
	json_t *array = json_array();

	vec_each(finding, findings)
		json_array_append_new(array, json_finding(fleet, finding));
	return array;
}

static json_t *json_function(const struct fleet *fleet, const struct fleet_shares *shares)
{
	json_t *cells = json_array();

	vec_each(cell, &fleet->cells)
		json_array_append_new(
			cells,
			json_pack("{so so so}", "step", json_text(fleet->steps.items[cell->step]),
		                  "host", json_text(fleet->hosts.items[cell->host]), "share",
		                  json_rounded(shares->by_cell[cell - fleet->cells.items])));
	return json_pack("{so so so so}", "name", json_text(shares->name), "by_step",
	                 json_shares(shares->by_step, fleet->steps.count), "by_host",
	                 json_shares(shares->by_host, fleet->hosts.count), "shares", cells);
}

static json_t *json_input(const char *path, const char *reason)
{
	return json_pack("{so so}", "path", json_text(path), "reason", json_text(reason));
}

void write_fleet_json(const struct fleet *fleet, struct writer *writer)
{
	json_t *functions = json_array(), *left_out = json_array(), *flawed = json_array();

	vec_each(shares, &fleet->functions)
		json_array_append_new(functions, json_function(fleet, shares));
	vec_each(input, &fleet->left_out)
		json_array_append_new(left_out, json_input(input->path, input->reason));
	vec_each(capture, &fleet->captures)
		if (capture->flaws)
			json_array_append_new(flawed, json_input(capture->origin ? capture->origin
			                                                         : capture->path,
			                                         capture->flaws));
	write_json(json_pack("{si so so so so so so so so so so}", "version", JSON_VERSION, "event",
	                     json_text(fleet->event), "captures", json_count(fleet->captures.count),
	                     "steps", json_names(&fleet->steps), "hosts", json_names(&fleet->hosts),
	                     "changes", json_findings(fleet, &fleet->changes), "outliers",
	                     json_findings(fleet, &fleet->outliers), "functions", functions,
	                     "left_out", left_out, "flawed", flawed, "notes",
	                     json_notes(&fleet->limits)),
	           writer);
}

static void add_optional_cell(struct text *out, const char *text)
{
	if (text)
		add_csv_cell(out, text);
	else
		text_add_char(out, ',');
}

static void add_finding_rows(struct text *out, const struct fleet *fleet,
                             const fleet_finding_vec *findings)
{
	vec_each(finding, findings) {
		add_csv_cell(out, finding_kind_name(finding->kind));
		add_csv_cell(out, finding->shares.name);
		add_csv_cell(out, fleet->steps.items[finding->at]);
		add_optional_cell(out, end_of(fleet, finding));
		add_optional_cell(out, finding->host == NO_ID ? NULL
		                                              : fleet->hosts.items[finding->host]);
		add_optional_cell(out, finding->counterpart);
		add_optional_cell(out, finding->command);
		text_format(out, "%s,%.6f,%.6f,", measure_name(&finding->shares), finding->before,
		            finding->after);
		if (isfinite(finding->change))
			text_format(out, "%.6f", finding->change);
		text_add_char(out, '\n');
	}
}

void write_fleet_csv(const struct fleet *fleet, struct writer *writer)
{
	struct text *out = &writer->text;

	if (!fleet->functions.count) {
		text_add(out, "kind,name,at,until,host,counterpart,command,measure,before,after,"
		              "change\n");
		add_finding_rows(out, fleet, &fleet->changes);
		add_finding_rows(out, fleet, &fleet->outliers);
		return;
	}
	text_add(out, "name,step,host,share,captures,samples\n");
	vec_each(shares, &fleet->functions)
		for (size_t i = 0; i < fleet->cells.count && writer_drain(writer); i++) {
			const struct fleet_cell *cell = &fleet->cells.items[i];

			add_csv_cell(out, shares->name);
			add_csv_cell(out, fleet->steps.items[cell->step]);
			add_csv_cell(out, fleet->hosts.items[cell->host]);
			text_format(out, "%.6f,%u,", shares->by_cell[i], cell->capture_count);
			if (cell->samples)
				text_add_number(out, cell->samples);
			text_add_char(out, '\n');
		}
}
