/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A Trace Memory Controller built as an ETR, like CoreSight SoC-600's. It writes
 * formatted frames to one circular buffer in physical memory, and has no interrupt.
 */
#ifndef MODEL_ETR_H
#define MODEL_ETR_H

#include "port.h"

/* Returns its input. */
struct port *etr_create(uint64_t base);

#endif
