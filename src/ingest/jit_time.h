/* Finds which function of a jitdump was at an address when a sample was taken. */
#pragma once

#include "model/source.h"
#include "objfile/jit.h"
#include "perfdata/capture.h"

enum sample_clock sample_clock_of(const struct capture *capture, const struct event *event);
/* Without a clock in common with the jitdump, the last function at an address wins. */
bool jit_shares_clock(const struct jit_code *code, enum sample_clock clock);
/* As symbolizer_lookup() takes it. The clock must be shared. */
u32 jit_version_at(const struct capture *capture, const struct jit_code *code, u64 address,
                   u64 time);
