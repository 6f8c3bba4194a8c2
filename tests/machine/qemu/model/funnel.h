/* SPDX-License-Identifier: GPL-2.0 */
/* A funnel: it merges the inputs that its driver has opened, and drops the others' bytes. */
#ifndef MODEL_FUNNEL_H
#define MODEL_FUNNEL_H

#include "port.h"

#define FUNNEL_INPUTS	8

struct funnel *funnel_create(uint64_t base, struct port *output);
struct port *funnel_input(struct funnel *funnel, int number);

#endif
