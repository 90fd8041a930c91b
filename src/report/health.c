#include "report/health.h"

static json_t *share_if(bool is_known, double share)
{
	return is_known ? json_real(share) : json_null();
}

json_t *json_health(const struct view *view)
{
	struct health health = view_health(view);
	bool has_records = view_has(view, HAS_RECORDS),
	     has_counts = view_has(view, HAS_SAMPLE_COUNTS);

	return json_pack("{so sf so so so so}", "unresolved",
	                 share_if(has_counts, share_of(health.unresolved, health.samples)),
	                 "unnamed", health_unnamed_share(&health), "truncated",
	                 share_if(has_counts, share_of(health.cut, health.samples)), "joined",
	                 share_if(has_records, share_of(health.joined, health.samples)), "short",
	                 share_if(has_records, health_short_share(&health)), "lost",
	                 share_if(has_records, health_lost_share(&health)));
}
