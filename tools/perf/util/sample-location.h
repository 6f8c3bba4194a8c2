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

struct perf_sample;

struct sample_location {
	u64	ip;
	u8	cpumode;
};

/* Gives the recorded IP and cpumode if nothing in @sample tells better. */
struct sample_location perf_sample__location(struct perf_sample *sample);

#endif /* __PERF_SAMPLE_LOCATION_H */
