/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Brackets for trace whose timestamps say nothing. An exception is earlier than each
 * sample that it cannot follow, and later than each that it must. User code also lies
 * in a slice of its thread. That is as much as placing and linking ask of a clock.
 */
#ifndef __PERF_CS_ALIGN_H
#define __PERF_CS_ALIGN_H

#include "evidence.h"

/*
 * Give stops to the chunks with no proven timeline, narrow their floors and ceilings,
 * and tell the clock which samples are in doubt. The witnesses are grouped. Returns 0
 * or an error.
 */
int cs_align__run(struct cs_evidence *evidence);

#endif /* __PERF_CS_ALIGN_H */
