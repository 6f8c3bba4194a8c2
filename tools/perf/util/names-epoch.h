/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A count that goes up whenever a thread, an address or an event may have come to
 * have another name. What was looked up in one epoch holds until the next.
 */
#ifndef __PERF_NAMES_EPOCH_H
#define __PERF_NAMES_EPOCH_H

#include <linux/types.h>

extern unsigned long __names_epoch;

static inline unsigned long names_epoch(void)
{
	return __atomic_load_n(&__names_epoch, __ATOMIC_RELAXED);
}

/* Any thread may. */
void names_epoch__advance(void);

/* A record of @type is about to be processed. */
void names_epoch__note_record(u32 type);

#endif /* __PERF_NAMES_EPOCH_H */
