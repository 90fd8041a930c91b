#include "ingest/streaming.h"

#include <sys/sysmacros.h>
#include <sys/utsname.h>

#include "perfdata/arch_guess.h"

#define FILES_COMPARED 16

bool streaming_is_possible(const struct capture *capture)
{
	/* Other damage may only be that the ids of an event lie beyond the head. */
	size_t expected_notes = capture->input->damage.count + capture->unfinished;

	return !capture->ending->needs_whole_file && capture->damage.count <= expected_notes;
}

static bool event_needs_features(const struct event *event)
{
	return event->type == EVENT_TRACEPOINT || event_is_bpf_output(event) ||
	       event->records_switches || event_stack_method(event) == STACKS_LBR;
}

static bool have_same_sample_ids(const struct capture *a, const struct capture *b)
{
	size_t count = a->sample_ids.keys.count;

	return count && count == b->sample_ids.keys.count &&
	       memcmp(a->sample_ids.keys.items, b->sample_ids.keys.items, count * sizeof(u64)) == 0;
}

bool streaming_needs_ending_first(const struct capture *capture, const struct capture *previous,
                                  const struct request *request,
                                  const struct symbol_options *symbols)
{
	const struct time_range *range = request->query ? request->query->time_range : NULL;

	/* Nothing is downloaded for a guess. */
	if (symbols->use_debuginfod && capture->expects_ids)
		return true;
	/* A pipe has its features at the start, and an unfinished file has none. */
	if (capture->is_pipe || capture->unfinished)
		return false;
	vec_each(event, &capture->events)
		if (event_needs_features(event))
			return true;
	/* Only the host tells whether it continues a series. */
	return (previous && have_same_sample_ids(capture, previous)) ||
	       (range && time_range_needs_wall_clock(range));
}

struct inode_check {
	unsigned compared;
	bool has_match;
};

static bool compare_inode(void *context, const struct mapping_record *mapping)
{
	struct inode_check *check = context;
	const struct inode *inode = &mapping->inode;
	struct stat status;

	if (!inode->number || !bytes_start_with(mapping->path, "/"))
		return true;
	SCOPED(memory) char *path = string_copy(mapping->path);

	check->has_match = stat(path, &status) == 0 && status.st_ino == inode->number &&
	                   status.st_dev == makedev(inode->major, inode->minor);
	return ++check->compared < FILES_COMPARED && !check->has_match;
}

void streaming_assume_host(struct capture *capture, const struct symbol_options *symbols)
{
	struct inode_check check = {0};
	struct utsname host;

	if (capture->is_pipe || capture->unfinished || uname(&host))
		return;
	if (capture->arch == &arch_unknown)
		capture->arch = arch_by_uname(host.machine);
	if (!symbols->use_host)
		return;
	capture_visit_first_mappings(capture, compare_inode, &check);
	if (check.compared && !check.has_match)
		return;
	capture->host = intern_string(&capture->strings, bytes_of(host.nodename));
	capture->kernel = intern_string(&capture->strings, bytes_of(host.release));
}
