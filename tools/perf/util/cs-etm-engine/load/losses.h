/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The times at which records may be missing from each ring buffer. They go in the
 * coverage of the ring's CPU, or else in a set that holds for all CPUs.
 */
#ifndef __PERF_CS_LOSSES_H
#define __PERF_CS_LOSSES_H

#include "util/cs-etm-engine/recording/timeset.h"
#include "util/hashmap.h"

struct cs_recording;
struct perf_record_id_index;
struct perf_sample;
union perf_event;

/**
 * struct cs_losses - the state of a walk through the records.
 * @rec: the recording.
 * @anywhere: takes the losses of rings that are no traced CPU's.
 * @rings: what is known of each, by CPU and by thread.
 * @latest: the latest time of any record so far.
 * @round_end: what that was when the last round ended.
 * @complete: every record up to this time has gone by.
 */
struct cs_losses {
	struct cs_recording *rec;
	struct cs_timeset *anywhere;
	struct hashmap rings;
	u64 latest;
	u64 round_end;
	u64 complete;
};

/* This also makes the session forget the CPU and thread of each ID, until the next call. */
void cs_losses__init(struct cs_losses *losses, struct cs_recording *rec,
		     struct cs_timeset *anywhere);
void cs_losses__id_index(struct cs_losses *losses, const struct perf_record_id_index *event);
void cs_losses__exit(struct cs_losses *losses);

/* Call for each record of a kernel type. @time is 0 if perf made it up. Returns 0 or -ENOMEM. */
int cs_losses__record(struct cs_losses *losses, const union perf_event *event,
		      const struct perf_sample *sample, u64 time);
void cs_losses__end_round(struct cs_losses *losses);

/* Call at the end of a recording that is cut off. Returns 0 or -ENOMEM. */
int cs_losses__cut(struct cs_losses *losses);

#endif /* __PERF_CS_LOSSES_H */
