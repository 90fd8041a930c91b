/* The names under which a pprof profile holds what its format has no field for. */
#pragma once

/* The label that holds a stack's root frame. */
#define PPROF_ROOT_LABEL "thread"
/* A merged profile has the label, and one of a single host has the comment. */
#define PPROF_HOST_LABEL "host"
#define PPROF_HOST_COMMENT "host: "
