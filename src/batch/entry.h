/* The JSON object that a manifest has for one input. */
#pragma once

#include "base/json.h"
#include "view/view.h"

json_t *failed_entry(const char *path, const char *message);
/* With no outputs yet. */
json_t *converted_entry(const char *path, const struct view *view, const char *message);

/* Empty if there is none. */
const char *entry_string(const json_t *entry, const char *key);
bool entry_has_failed(const json_t *entry);

/* As hexadecimal text, since many readers of JSON round large numbers. Anything else reads as 0. */
json_t *json_fingerprint(u64 fingerprint);
u64 fingerprint_from_json(const json_t *value);
