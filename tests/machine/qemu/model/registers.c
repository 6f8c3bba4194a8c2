// SPDX-License-Identifier: GPL-2.0
/* The trace unit's registers: system registers for ETE, and memory for ETMv4. */
#include "qemu/osdep.h"
#include "cpu.h"
#include "component.h"
#include "truth.h"
#include "unit.h"

#define STATR_IDLE_AND_STABLE	0x3
#define OSLSR_ETM		0x08	/* it has an OS Lock of its own, which is open */
#define OSLSR_ETE		0x10	/* it has the CPU's */
#define DEVARCH_ETM		0x47724a13
#define DEVARCH_ETE		0x47705a13
#define DEVTYPE_CPU_TRACE	0x13
#define PID_NEOVERSE_N1_ETM	0x000bbd0c
#define NR_IDRS			6

/*
 * Both have branch broadcast, cycle counts from a threshold of 4, a return
 * stack, 64-bit timestamps, 32-bit context IDs and VMIDs, 4 address ranges and
 * 2 counters. The ETMv4's TRCIDR0 to TRCIDR2 are a Neoverse N1's.
 */
static const uint32_t etm_idr[NR_IDRS] = {
	0x28000ea1, 0x4100f421, 0x20001088, 0x01700004, 0x11170004, 0x28c709ff,
};

static const uint32_t ete_idr[NR_IDRS] = {
	0x28000ea1, 0x4100fff0, 0xc0001088, 0x01700004, 0x11170004, 0x28c709ff,
};

static struct component components[MODEL_MAX_CPUS];

static uint64_t unit_read(struct component *c, unsigned int reg)
{
	const struct unit *u = &units[c - components];

	switch (reg) {
	case TRCSTATR:
		return u->reg[TRCPRGCTLR] & PRGCTLR_ENABLE ? 0 : STATR_IDLE_AND_STABLE;
	case TRCIDR0 ... TRCIDR0 + NR_IDRS - 1:
		return (u->ete ? ete_idr : etm_idr)[reg - TRCIDR0];
	case TRCOSLSR:
		return u->ete ? OSLSR_ETE : OSLSR_ETM;
	default:
		return u->reg[reg];
	}
}

static void unit_write(struct component *c, unsigned int reg, uint64_t value)
{
	struct unit *u = &units[c - components];

	if (reg == TRCPRGCTLR && (value ^ u->reg[reg]) & PRGCTLR_ENABLE) {
		if (value & PRGCTLR_ENABLE)
			unit_enable(u);
		else
			unit_disable(u);
	}
	/* Booting goes faster without the truth, and nothing is traced before this. */
	if (reg == TRCCONFIGR)
		truth_start();
	u->reg[reg] = value;
}

static struct component *create_component(struct unit *u, uint32_t devarch)
{
	struct component *c = &components[u->cs->cpu_index];

	c->devarch = devarch;
	c->devtype = DEVTYPE_CPU_TRACE;
	c->read = unit_read;
	c->write = unit_write;
	return c;
}

void unit_map_etm(struct unit *u, uint64_t base)
{
	struct component *c = create_component(u, DEVARCH_ETM);

	c->peripheral_id = PID_NEOVERSE_N1_ETM;
	component_map(c, "etm", base);
}

static unsigned int register_number(const ARMCPRegInfo *info)
{
	return info->crn << 7 | info->opc2 << 4 | info->crm;
}

static uint64_t ete_read(CPUARMState *env, const ARMCPRegInfo *info)
{
	return component_read(&components[env_cpu(env)->cpu_index], register_number(info));
}

static void ete_write(CPUARMState *env, const ARMCPRegInfo *info, uint64_t value)
{
	component_write(&components[env_cpu(env)->cpu_index], register_number(info), value);
}

enum { OPC1_EL1 = 0, OPC1_EL2 = 4, OPC1_EL12 = 5 };

/* For a kernel at EL2, TRFCR_EL1 names TRFCR_EL2. */
static uint64_t *trfcr(CPUARMState *env, const ARMCPRegInfo *info)
{
	bool host = arm_current_el(env) == 2 && (arm_hcr_el2_eff(env) & HCR_E2H);
	bool el2 = info->opc1 == OPC1_EL2 || (info->opc1 == OPC1_EL1 && host);

	return &units[env_cpu(env)->cpu_index].trfcr[el2 ? 2 : 1];
}

static uint64_t trfcr_read(CPUARMState *env, const ARMCPRegInfo *info)
{
	return *trfcr(env, info);
}

static void trfcr_write(CPUARMState *env, const ARMCPRegInfo *info, uint64_t value)
{
	*trfcr(env, info) = value;
}

void unit_define_ete(struct unit *u)
{
	static const int trfcr_names[] = { OPC1_EL1, OPC1_EL2, OPC1_EL12 };
	uint64_t *dfr0 = &ARM_CPU(u->cs)->isar.id_aa64dfr0;

	u->ete = true;
	create_component(u, DEVARCH_ETE);
	*dfr0 = FIELD_DP64(*dfr0, ID_AA64DFR0, TRACEVER, 1);
	*dfr0 = FIELD_DP64(*dfr0, ID_AA64DFR0, TRACEFILT, 1);

	for (int reg = 0; reg < COMPONENT_SIZE / 4; reg++) {
		define_system_register(u->cs, (ARMCPRegInfo) {
			.opc0 = 2, .opc1 = 1, .crn = reg >> 7, .crm = reg & 15, .opc2 = reg >> 4 & 7,
			.readfn = ete_read, .writefn = ete_write,
		});
	}
	for (int i = 0; i < ARRAY_SIZE(trfcr_names); i++) {
		define_system_register(u->cs, (ARMCPRegInfo) {
			.opc0 = 3, .opc1 = trfcr_names[i], .crn = 1, .crm = 2, .opc2 = 1,
			.readfn = trfcr_read, .writefn = trfcr_write,
		});
	}
}
