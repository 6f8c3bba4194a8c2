/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Fuzz targets. Each takes any bytes, and returns whether the decoder kept its
 * promises. libFuzzer drives them from fuzz/main.c, and perf test replays inputs.
 */
#ifndef __PERF_TESTS_ETM_TARGETS_H
#define __PERF_TESTS_ETM_TARGETS_H

#include <stddef.h>
#include <linux/types.h>

/* The bytes are frames. */
bool etm_fuzz__frames(const u8 *bytes, size_t size);

/* The first byte picks a unit, and the rest is its trace. */
bool etm_fuzz__packets(const u8 *bytes, size_t size);

/* The first byte picks a unit, the next 32 the code, and the rest follows a sync point. */
bool etm_fuzz__flow(const u8 *bytes, size_t size);

#endif /* __PERF_TESTS_ETM_TARGETS_H */
