/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The call chain of a sample whose callers are unknown. Tools show a call
 * chain in place of the IP, so an empty one would hide the IP.
 */
#ifndef __PERF_LEAF_CALLCHAIN_H
#define __PERF_LEAF_CALLCHAIN_H

#include <linux/perf_event.h>
#include <linux/types.h>

/* A context marker and the sampled address. */
#define LEAF_CALLCHAIN_NR 2

/* Returns the number of entries written to @ips, which is 0 if @cpumode is unknown. */
static inline unsigned int leaf_callchain(u64 *ips, u8 cpumode, u64 ip)
{
	switch (cpumode) {
	case PERF_RECORD_MISC_USER:
		ips[0] = PERF_CONTEXT_USER;
		break;
	case PERF_RECORD_MISC_KERNEL:
		ips[0] = PERF_CONTEXT_KERNEL;
		break;
	case PERF_RECORD_MISC_HYPERVISOR:
		ips[0] = PERF_CONTEXT_HV;
		break;
	case PERF_RECORD_MISC_GUEST_USER:
		ips[0] = PERF_CONTEXT_GUEST_USER;
		break;
	case PERF_RECORD_MISC_GUEST_KERNEL:
		ips[0] = PERF_CONTEXT_GUEST_KERNEL;
		break;
	default:
		return 0;
	}
	ips[1] = ip;
	return LEAF_CALLCHAIN_NR;
}

#endif /* __PERF_LEAF_CALLCHAIN_H */
