/* A capture and the files that it needs, as one .tar.zst. coldflame-formats(7) has the layout. */
#pragma once

#include "ingest/ingestion.h"

#define PACK_VERSION 1

bool write_pack(const struct ingestion *ingestion, int fd, struct error *error);
/* Of the split DWARF that write_pack() looked for in vain. */
void report_pack_gaps(const struct ingestion *ingestion, struct notes *warnings);
/* Refuses a pack of a later version, and notes any damage that was found when it was made. */
bool check_pack(struct input *input, struct error *error);
