#include "symbols/lookups.h"

#include "base/text.h"
#include "symbols/fingerprint.h"

u64 lookup_fingerprint(struct bytes lookup, u64 found)
{
	return fingerprint_number(fingerprint_bytes(0, lookup), found);
}

void lookup_log_add(struct lookup_log *log, enum lookup_kind kind, struct bytes subject, u64 found)
{
	SCOPED(text) struct text lookup = {0};

	text_add_char(&lookup, (char)kind);
	text_add_bytes(&lookup, subject);
	pthread_mutex_lock(&log->lock);
	size_t known = log->lookups.strings.count;

	if (intern(&log->lookups, text_bytes(&lookup)) == known)
		log->fingerprint += lookup_fingerprint(text_bytes(&lookup), found);
	pthread_mutex_unlock(&log->lock);
}

void lookup_log_release(struct lookup_log *log)
{
	interner_release(&log->lookups);
}
