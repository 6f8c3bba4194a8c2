/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A trace unit, ETMv4 or ETE: its registers, and what they say about its trace.
 */
#ifndef __PERF_ETM_UNIT_H
#define __PERF_ETM_UNIT_H

#include <linux/bitfield.h>
#include <linux/bits.h>
#include <linux/kernel.h>
#include <linux/types.h>

#define ETM_CONFIGR_RETURN_STACK	BIT(12)
#define ETM_IDR0_CYCLE_COUNTS		BIT(7)
#define ETM_IDR0_Q_ELEMENTS		GENMASK(16, 15)
#define ETM_IDR0_TIMESTAMP_MARKERS	BIT(23)
#define ETM_IDR0_COMMIT_APART		BIT(29)
#define ETM_IDR1_MINOR_VERSION		GENMASK(7, 4)
#define ETM_IDR2_CID_SIZE		GENMASK(9, 5)
#define ETM_IDR2_VMID_SIZE		GENMASK(14, 10)
#define ETM_IDR2_WAIT_HAS_ATOM		BIT(31)

struct etm_unit {
	bool ete;
	u32 configr;
	u32 idr0;
	u32 idr1;
	u32 idr2;
	u32 idr8;
	u32 devarch;
};

/* Whether the unit is ETMv4.@minor or later. ETE is later than all of them. */
static inline bool etm_unit__is_v4(const struct etm_unit *unit, unsigned int minor)
{
	return unit->ete || FIELD_GET(ETM_IDR1_MINOR_VERSION, unit->idr1) >= minor;
}

static inline bool etm_unit__speculates(const struct etm_unit *unit)
{
	return unit->idr8;
}

/* In bytes. */
static inline unsigned int etm_unit__cid_size(const struct etm_unit *unit)
{
	unsigned int size = FIELD_GET(ETM_IDR2_CID_SIZE, unit->idr2);

	return min(size, 4U);
}

static inline unsigned int etm_unit__vmid_size(const struct etm_unit *unit)
{
	unsigned int size = FIELD_GET(ETM_IDR2_VMID_SIZE, unit->idr2);

	return min(size, 4U);
}

static inline bool etm_unit__has_return_stack(const struct etm_unit *unit)
{
	return unit->configr & ETM_CONFIGR_RETURN_STACK;
}

/* Whether WFI and WFE each take an atom, as branches do. */
static inline bool etm_unit__traces_waits(const struct etm_unit *unit)
{
	return (unit->idr2 & ETM_IDR2_WAIT_HAS_ATOM) && etm_unit__is_v4(unit, 3);
}

/* Whether a timestamp dates the marker before it, rather than its own place. */
static inline bool etm_unit__marks_timestamps(const struct etm_unit *unit)
{
	return (unit->idr0 & ETM_IDR0_TIMESTAMP_MARKERS) && etm_unit__is_v4(unit, 6);
}

#endif /* __PERF_ETM_UNIT_H */
