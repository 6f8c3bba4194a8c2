/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SIM_TRACEPOINT_H
#define SIM_TRACEPOINT_H

#include "util.h"

/* The header's tracing data, which describes the one tracepoint "system:name[:modifiers]". */
void put_tracing_data(struct bytes *to, const char *event);

#endif /* SIM_TRACEPOINT_H */
