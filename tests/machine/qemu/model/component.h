/* SPDX-License-Identifier: GPL-2.0 */
/*
 * How drivers reach a device: the 4 KiB of registers that every CoreSight
 * component has, and system registers.
 */
#ifndef MODEL_COMPONENT_H
#define MODEL_COMPONENT_H

#include "exec/memory.h"
#include "cpregs.h"

#define COMPONENT_SIZE	0x1000

/* It serves the management registers at the top. The device serves those below. */
struct component {
	uint32_t peripheral_id, devarch, devid, devtype;
	/* @reg is the offset over 4. */
	uint64_t (*read)(struct component *c, unsigned int reg);
	void (*write)(struct component *c, unsigned int reg, uint64_t value);

	uint32_t claim_tags;
	MemoryRegion region;
};

uint64_t component_read(struct component *c, unsigned int reg);
void component_write(struct component *c, unsigned int reg, uint64_t value);
void component_map(struct component *c, const char *name, uint64_t base);

/* Gives @cs the AArch64 system register that @info encodes and has accessors for. */
void define_system_register(CPUState *cs, ARMCPRegInfo info);

#endif
