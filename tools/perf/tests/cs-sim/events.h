/* SPDX-License-Identifier: GPL-2.0 */
/* The events that perf record opens. */
#ifndef SIM_EVENTS_H
#define SIM_EVENTS_H

#include <linux/perf_event.h>
#include "sink.h"

#define CS_ETM_PMU_TYPE	9
#define TRACEPOINT_ID	22
/* A tracepoint's data: its ID, flags and thread, and a system call's number. */
#define TRACEPOINT_SIZE	12

enum event_role { EVENT_TRACE, EVENT_SAMPLE, EVENT_TWIN, EVENT_RESUME, EVENT_TRACKING, NR_EVENTS };

struct event {
	const char *name;	/* NULL if this recording has no such event */
	struct perf_event_attr attr;
};

extern struct event events[NR_EVENTS];

#define for_each_event(role) \
	for (int role = EVENT_TRACE; role < NR_EVENTS; role = events__next(role + 1))

static inline int events__next(int role)
{
	while (role < NR_EVENTS && !events[role].name)
		role++;
	return role;
}

/* @breakpoint is the address for --sampled breakpoint, and otherwise 0. */
void events__init(u64 breakpoint);
u64 event__id(enum event_role role, const struct ring *ring);
bool event__is_on(enum event_role role, const struct ring *ring);

#endif /* SIM_EVENTS_H */
