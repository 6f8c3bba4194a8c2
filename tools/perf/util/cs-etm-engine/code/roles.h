/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What a piece of A64 user code does to the stack, read from its instructions. No name
 * is needed, so this holds for any C library, stripped or not, and for a program's own
 * coroutines.
 */
#ifndef __PERF_CS_ROLES_H
#define __PERF_CS_ROLES_H

#include "util/etm-decoder/calls.h"
#include "util/etm-decoder/code.h"

/* The role of the code that leads up to @address, or of that which starts there. */
enum etm_role cs_role__read(const struct etm_region *region, u64 address, enum etm_side side);

#endif /* __PERF_CS_ROLES_H */
