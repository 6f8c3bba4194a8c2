/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A walk through the file's records ahead of the session's own, compressed ones
 * included.
 */
#ifndef __PERF_CS_RECORDS_H
#define __PERF_CS_RECORDS_H

#include "util/session.h"

/*
 * A record from inside a compressed one is given that one's offset. Returns 0,
 * -EINTR after SIGINT, or the first error of @fn. Damage just ends the walk: the
 * session reports it when it gets there.
 */
int cs_records__walk(struct perf_session *session, peek_events_cb_t fn, void *data);

/* The parts of the file that have been read since pages were last given back. Zero it first. */
struct cs_resident {
	u64 blocks[16];
	unsigned int nr;
};

/*
 * Note that the session's mapping of the file was read at @offset. The kernel
 * maps the trace around each record too, and all of it counts as perf's memory.
 * So every so often this gives the pages back.
 */
void cs_resident__touch(struct cs_resident *resident, struct perf_session *session, u64 offset);

#endif /* __PERF_CS_RECORDS_H */
