/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The exception in which a sample was taken, as far as the sample and its event
 * tell. That is what ties it to the trace, which has every exception.
 */
#ifndef __PERF_CS_TRIGGER_H
#define __PERF_CS_TRIGGER_H

#include <linux/bits.h>
#include <linux/types.h>

struct perf_sample;

/**
 * struct cs_trigger - see above.
 * @exceptions: its possible kinds, as bits numbered by enum etm_exception.
 * @address: its return address, or 0 if that is not known.
 * @from_user: it is an entry from user space. If not, it interrupted the kernel.
 * @interrupt: its handler takes the sample at once, and cannot be switched out before.
 */
struct cs_trigger {
	u32 exceptions;
	u64 address;
	bool from_user;
	bool interrupt;
};

/* Returns false if the sample was not taken in an exception of its own. */
bool cs_trigger__init(struct cs_trigger *trigger, const struct perf_sample *sample);

static inline bool cs_trigger__is_kind(const struct cs_trigger *trigger, unsigned int exception)
{
	return trigger->exceptions & BIT(exception);
}

#endif /* __PERF_CS_TRIGGER_H */
