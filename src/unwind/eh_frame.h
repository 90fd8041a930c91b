/*
 * Plain rules straight from .eh_frame. libdw answers the same, but needs a lock and takes several
 * times as long, which made it a third of all the time on a DWARF capture. So it gets only the
 * rest.
 */
#pragma once

#include "base/cursor.h"
#include "objfile/elf_file.h"
#include "unwind/plain_rule.h"

/* Not plain wherever anything is out of the ordinary. Any thread may call. */
struct plain_row eh_frame_row(const struct elf_file *elf, const struct arch *arch, u64 address);
/*
 * From an .eh_frame that describes one function, at `distance` from that function's start. The rule
 * recovers only the return address and the frame pointer. It fills `rule` only if it succeeds.
 */
bool eh_frame_rule_of_function(struct cursor frame, const struct arch *arch, u64 distance,
                               struct rule *rule);
