/* What can be proved about the relation between this machine and the one that made a capture. */
#pragma once

#include "machine/module.h"

/* The same host name, kernel release and boot. */
bool host_made_capture(const struct capture *capture);
/* Of the running kernel; empty if it has none. */
struct build_id host_kernel_id(void);
/* The same build of the kernel; `kernel` is null if the capture does not map it. */
bool host_runs_kernel(const struct capture *capture, const struct module *kernel);
/* Whether the file at `path` is the one that was mapped, and has not changed since. */
bool host_file_is_recorded(const struct capture *capture, const struct module *module,
                           const char *path, struct error *why);
/* Empty if there is none. */
struct bytes host_vdso(void);
