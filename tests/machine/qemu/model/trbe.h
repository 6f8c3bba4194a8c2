/* SPDX-License-Identifier: GPL-2.0 */
/* A CPU's Trace Buffer Unit: it writes one ETE's bytes, unformatted, to virtual memory. */
#ifndef MODEL_TRBE_H
#define MODEL_TRBE_H

#include "port.h"

/* Call it before the CPU's ID registers are defined. Returns its input. */
struct port *trbe_create(struct CPUState *cs);

#endif
