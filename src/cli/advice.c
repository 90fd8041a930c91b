#include "cli/advice.h"

/* What goes around the lower layer's message. */
static const struct {
	const char *before, *after;
} wordings[ADVICE_COUNT] = {
	[NO_ADVICE] = {"", ""},
	[ADVICE_CHOOSE_EVENT] = {"", "; choose an event with -e"},
	[ADVICE_CHOOSE_LIKE_EVENTS] = {"", "; choose like events with -e, or add --weight samples"},
	[ADVICE_CHOOSE_GUEST] = {"", "; choose a guest with --pids"},
	[ADVICE_FIELD_OPTIONS] = {"", " for --field, --weight or --where"},
	[ADVICE_RECORD_EVERY_SWITCH] =
		{"", "; record without -F and -c, which apply to every event, "
                     "and set the clock's rate as in -e cpu-clock/freq=99/" SEE_RECORDING},
	[ADVICE_RECORD_CLOCK] =
		{"", ", which --wall needs; record with -e cpu-clock as well" SEE_RECORDING},
	[ADVICE_RECORD_WAITS] =
		{"",
                 "; record with -g -e sched:sched_switch and --switch-events or -a, or with -g -e "
                 "context-switches/period=1/ --switch-events, or with --off-cpu" SEE_RECORDING},
	[ADVICE_RECORD_WAIT_ENDS] = {"", "; record with --switch-events as well" SEE_RECORDING},
	[ADVICE_RECORD_WAKERS] = {"", "; record with -g -e sched:sched_switch -e "
                                      "sched:sched_waking and -a or --switch-events" SEE_RECORDING},
	[ADVICE_RECORD_LATENCY] =
		{"", ", which --latency needs; record with -g --switch-events" SEE_RECORDING},
	[ADVICE_ABOUT_CONDITION] = {"", " in --where"},
	[ADVICE_ABOUT_SCALE] = {"", "; choose another --scale"},
	[ADVICE_ADD_VMLINUX] = {"", ": add --vmlinux with the kernel's image"},
	[ADVICE_GIVE_BINARY] = {"", ": give its binary to -s"},
	[ADVICE_HOLDS_SYMBOLS] = {"", "; give it to --symbols"},
	[ADVICE_MAY_HOLD_SYMBOLS] = {"", "; if it holds symbols, give it to --symbols"},
	[ADVICE_GIVE_TO_SYMBOLS] = {"", ", or give it to --symbols"},
	[ADVICE_GIVE_SPLIT_DWARF] =
		{"", "; give this build's .dwp file, or the folder with its .dwo files, to -s"},
	[ADVICE_ABOUT_DEBUGINFOD] = {"--debuginfod ", ""},
	[ADVICE_ABOUT_MERGE] = {"--merge ", ""},
	[ADVICE_ABOUT_TIMEOUT] = {"took longer than --timeout ", ""},
	[ADVICE_OTHER_OUT_DIR] = {"", ", or choose another --out-dir"},
};

void spell_out_advice(struct error *error)
{
	struct error cause = *error;

	error_set(error, "%s%s%s", wordings[cause.advice].before, cause.message,
	          wordings[cause.advice].after);
}

char *note_in_words(const struct note *note)
{
	return string_format("%s%s%s", wordings[note->advice].before, note->text,
	                     wordings[note->advice].after);
}
