/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Where a sample is to be counted.
 *
 * That is its IP, with one exception. When the interrupt of a user-only event
 * skids into the kernel, the kernel hides the address: the sample has IP 0 and
 * cpumode kernel. It belongs to the user code that entered the kernel.
 */
#ifndef __PERF_SAMPLE_LOCATION_H
#define __PERF_SAMPLE_LOCATION_H

#include <linux/types.h>

#include "event.h"

struct perf_sample;

struct sample_location {
	u64	ip;
	u8	cpumode;
};

/* The user part of a call chain starts at the address that the kernel returns to. */
static inline u64 ip_callchain__user_ip(const struct ip_callchain *chain)
{
	for (u64 i = 1; chain && i < chain->nr; i++) {
		if (chain->ips[i - 1] == PERF_CONTEXT_USER && chain->ips[i] < PERF_CONTEXT_MAX)
			return chain->ips[i];
	}

	return 0;
}

/* Gives the recorded IP and cpumode if nothing in @sample tells better. */
struct sample_location perf_sample__location(struct perf_sample *sample);

#endif /* __PERF_SAMPLE_LOCATION_H */
