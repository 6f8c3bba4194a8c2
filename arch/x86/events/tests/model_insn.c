// SPDX-License-Identifier: GPL-2.0
/* The instructions through which the drivers see the model. */
#include <linux/string.h>

#include <asm/cpuid/api.h>

#include "model.h"

#define CPUID_LEAF_PERFMON	0x0a
#define CPUID_LEAF_ARCH_LBR	0x1c

#define COUNTER_BITS		48
#define FIXED_COUNTERS		3
#define ADAPTIVE_PEBS_FORMAT	4
#define ARCH_PEBS_FORMAT	0xf

/*
 * Each register access has one step before it and one after it. An NMI that a
 * test has set a countdown for arrives at the step where that reaches zero.
 */
static void step(u32 msr)
{
	if (!in_nmi() && lbr_script.nmi_countdown && !--lbr_script.nmi_countdown) {
		lbr_script.nmi_msr = msr;
		lbr_model_nmi();
	}
}

static void begin_access(u32 msr)
{
	step(msr);
	if (in_nmi())
		lbr_model_branch((unsigned long)lbr_code, LBR_HANDLER_BRANCH);
	if (msr == MSR_IA32_DEBUGCTLMSR)
		lbr_script.debugctl_accesses++;
}

static u64 perf_capabilities(void)
{
	union perf_capabilities caps = {
		.lbr_format = lbr_cpu.arch_lbr ? PERF_CAP_LBR_FMT : lbr_cpu.format,
		.full_width_write = 1,
		.pebs_baseline = lbr_cpu.pebs,
	};

	if (lbr_cpu.pebs)
		caps.pebs_format = lbr_cpu.arch_pebs ? ARCH_PEBS_FORMAT : ADAPTIVE_PEBS_FORMAT;

	return caps.capabilities;
}

static void read_register(struct lbr_model_regs *regs, u32 msr)
{
	u64 value;

	begin_access(msr);
	value = msr == MSR_IA32_PERF_CAPABILITIES ? perf_capabilities() : *lbr_model_msr(msr);
	if (lbr_model_record_msr(msr))
		lbr_script.exposed_reads += lbr_model_counting();
	step(msr);

	regs->ax = lower_32_bits(value);
	regs->dx = upper_32_bits(value);
}

void lbr_model_rdmsr(struct lbr_model_regs *regs)
{
	read_register(regs, regs->cx);
}

void lbr_model_rdpmc(struct lbr_model_regs *regs)
{
	read_register(regs, lbr_model_counter_msr(regs->cx));
}

static void clear_status(u64 bits)
{
	if (bits & GLOBAL_STATUS_LBRS_FROZEN) {
		lbr_script.releases++;
		lbr_script.late_releases += lbr_model_counting();
	}
	*lbr_model_status() &= ~bits | lbr_script.stuck_status;
}

void lbr_model_wrmsr(struct lbr_model_regs *regs)
{
	u64 value = regs->dx << 32 | lower_32_bits(regs->ax);
	u32 msr = regs->cx;

	begin_access(msr);
	switch (msr) {
	case MSR_CORE_PERF_GLOBAL_OVF_CTRL:
	case MSR_AMD64_PERF_CNTR_GLOBAL_STATUS_CLR:
		clear_status(value);
		break;
	case MSR_ARCH_LBR_DEPTH:
		lbr_model_wipe();
		fallthrough;
	default:
		*lbr_model_msr(msr) = value;
	}
	step(msr);
}

static struct lbr_model_regs perfmon_leaf(void)
{
	union cpuid10_eax eax = { .split = {
		.version_id = lbr_cpu.version,
		.num_counters = LBR_MODEL_COUNTERS,
		.bit_width = COUNTER_BITS,
		.mask_length = ARCH_PERFMON_EVENTS_COUNT,
	} };
	union cpuid10_edx edx = { .split = {
		.num_counters_fixed = FIXED_COUNTERS,
		.bit_width_fixed = COUNTER_BITS,
	} };

	return (struct lbr_model_regs) {
		.ax = eax.full, .cx = BIT(FIXED_COUNTERS) - 1, .dx = edx.full,
	};
}

static struct lbr_model_regs arch_lbr_leaf(void)
{
	/* Bit n stands for a depth of 8 * (n + 1). */
	union cpuid28_eax eax = { .split.lbr_depth_mask = GENMASK(lbr_cpu.max_depth / 8 - 1, 0) };
	union cpuid28_ebx ebx = { .split = { .lbr_cpl = 1, .lbr_filter = 1, .lbr_call_stack = 1 } };
	union cpuid28_ecx ecx = { .split = { .lbr_mispred = 1, .lbr_br_type = 1 } };

	if (lbr_cpu.branch_counters)
		ecx.split.lbr_counters = GENMASK(LBR_MODEL_COUNTERS - 1, 0);

	return (struct lbr_model_regs) { .ax = eax.full, .bx = ebx.full, .cx = ecx.full };
}

static struct lbr_model_regs perfmon_ext_leaf(u32 subleaf)
{
	const u32 counters = GENMASK(LBR_MODEL_COUNTERS - 1, 0);
	union cpuid35_eax subleaves = { .split = {
		.leaf0 = 1, .cntr_subleaf = 1, .pebs_caps_subleaf = 1, .pebs_cnts_subleaf = 1,
	} };

	switch (subleaf) {
	case ARCH_PERFMON_NUM_COUNTER_LEAF:
		return (struct lbr_model_regs) { .ax = counters, .bx = BIT(FIXED_COUNTERS) - 1 };
	case ARCH_PERFMON_PEBS_CAP_LEAF:
		return (struct lbr_model_regs) {
			.bx = ARCH_PEBS_LBR_NUM_16 << (ARCH_PEBS_LBR_SHIFT - 32),
		};
	case ARCH_PERFMON_PEBS_COUNTER_LEAF:
		return (struct lbr_model_regs) { .ax = counters };
	default:
		return (struct lbr_model_regs) { .ax = subleaves.full };
	}
}

static struct lbr_model_regs amd_perfmon_leaf(void)
{
	union cpuid_0x80000022_ebx ebx = { .split = {
		.num_core_pmc = LBR_MODEL_COUNTERS,
		.lbr_v2_stack_sz = lbr_cpu.max_depth,
	} };

	return (struct lbr_model_regs) { .bx = ebx.full };
}

void lbr_model_cpuid(struct lbr_model_regs *regs)
{
	u32 ax = regs->ax, cx = regs->cx, bx, dx;

	switch (ax) {
	case CPUID_LEAF_PERFMON:
		*regs = perfmon_leaf();
		break;
	case CPUID_LEAF_ARCH_LBR:
		*regs = arch_lbr_leaf();
		break;
	case ARCH_PERFMON_EXT_LEAF:
		*regs = perfmon_ext_leaf(cx);
		break;
	case EXT_PERFMON_DEBUG_FEATURES:
		*regs = amd_perfmon_leaf();
		break;
	default:
		native_cpuid(&ax, &bx, &cx, &dx);
		*regs = (struct lbr_model_regs) { ax, bx, cx, dx };
	}
}

static size_t records_size(void)
{
	return lbr_model_depth() * sizeof(struct lbr_entry);
}

/* The drivers save no other component, so this one comes first. */
static struct arch_lbr_state *lbr_component(struct xregs_state *xsave)
{
	return (void *)xsave->extended_state_area;
}

int lbr_model_xfeature_size(int xfeature_nr)
{
	return sizeof(struct arch_lbr_state) + lbr_cpu.max_depth * sizeof(struct lbr_entry);
}

void lbr_model_xsaves(struct xregs_state *xsave, u64 mask)
{
	struct arch_lbr_state *state = lbr_component(xsave);
	u64 ctl;

	begin_access(MSR_ARCH_LBR_CTL);
	lbr_script.exposed_reads += lbr_model_counting();

	/* Of a component in its initial state, only the header's bit is written. */
	ctl = *lbr_model_msr(MSR_ARCH_LBR_CTL);
	if (!ctl && mem_is_zero(lbr_model_records(), records_size())) {
		xsave->header.xfeatures = 0;
	} else {
		xsave->header.xfeatures = XFEATURE_MASK_LBR;
		state->lbr_ctl = ctl;
		memcpy(state->entries, lbr_model_records(), records_size());
	}
	step(MSR_ARCH_LBR_CTL);
}

void lbr_model_xrstors(struct xregs_state *xsave, u64 mask)
{
	struct arch_lbr_state *state = lbr_component(xsave);

	if (xsave->header.xfeatures & XFEATURE_MASK_LBR) {
		*lbr_model_msr(MSR_ARCH_LBR_CTL) = state->lbr_ctl;
		memcpy(lbr_model_records(), state->entries, records_size());
	} else {
		*lbr_model_msr(MSR_ARCH_LBR_CTL) = 0;
		lbr_model_wipe();
	}
}
