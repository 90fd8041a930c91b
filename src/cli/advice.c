#include "cli/advice.h"

static const char *const endings[ADVICE_COUNT] = {
	[NO_ADVICE] = "",
	[ADVICE_CHOOSE_EVENT] = "; choose an event with -e",
	[ADVICE_FIELD_OPTIONS] = " for --field, --weight or --where",
	[ADVICE_RECORD_CLOCK] = ", which --wall needs; record with -e cpu-clock as well",
	[ADVICE_RECORD_WAITS] =
		"; record with -g -e sched:sched_switch and --switch-events or -a, or with -g -e "
		"context-switches/period=1/ --switch-events, or with --off-cpu",
	[ADVICE_ABOUT_CONDITION] = " in --where",
	[ADVICE_ABOUT_SCALE] = "; choose another --scale",
	[ADVICE_ADD_VMLINUX] = ": add --vmlinux with the kernel's image",
	[ADVICE_GIVE_BINARY] = ": give its binary to -s",
};

void spell_out_advice(struct error *error)
{
	struct error cause = *error;

	error_set(error, "%s%s", cause.message, endings[cause.advice]);
}
