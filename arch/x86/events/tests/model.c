// SPDX-License-Identifier: GPL-2.0
/* The model's registers, and what branches and overflows do to them. */
#include <linux/init.h>
#include <linux/string.h>

#include "model.h"

/* MSR_LBR_SELECT and MSR_AMD64_LBR_SELECT */
#define SELECT_NO_KERNEL	BIT_ULL(0)
#define SELECT_NO_USER		BIT_ULL(1)

/* MSR_ARCH_LBR_CTL */
#define CTL_KERNEL		BIT_ULL(1)
#define CTL_USER		BIT_ULL(2)

/* The branch type in an architectural LBR_INFO */
#define INFO_TYPE_JCC		0ULL
#define INFO_TYPE_REL_JMP	2ULL

/* Where flags share a register with an address, they take the top three bits. */
#define ADDRESS_MASK		GENMASK_ULL(60, 0)
#define AMD_TO_VALID		BIT_ULL(63)

static const struct lbr_model_cpu cpus[] __initconst = {
	{ "haswell", .version = 3, .depth = 16, .format = LBR_FORMAT_EIP_FLAGS2 },
	{ "skylake", .version = 4, .depth = 32, .format = LBR_FORMAT_INFO },
	{ "sapphire-rapids", .version = 5, .depth = 32, .arch_lbr = true, .pebs = true,
	  .xsaves = true },
	{ "sapphire-rapids-no-xsaves", .version = 5, .depth = 32, .arch_lbr = true, .pebs = true },
	{ "diamond-rapids", .version = 6, .depth = 32, .arch_lbr = true, .pebs = true,
	  .xsaves = true, .arch_pebs = true, .branch_counters = true },
	{ "zen4", .version = 2, .depth = 16, .amd = true },
	{ "zen4-no-freeze", .version = 2, .depth = 16, .amd = true, .no_freeze = true },
	/* No such parts exist, but CPUID can describe them. */
	{ "deep-intel", .version = 5, .depth = 32, .max_depth = 64, .arch_lbr = true,
	  .pebs = true, .xsaves = true },
	{ "deep-amd", .version = 2, .depth = 32, .max_depth = 48, .amd = true },
};

struct lbr_model_cpu lbr_cpu;
struct lbr_model_script lbr_script;

static struct lbr_entry records[LBR_MODEL_MAX_DEPTH];
/* Events since the newest record, for each counter that logs them */
static unsigned int logged[LBR_MODEL_COUNTERS];

/* Any other register comes into being at its first use, holding zero. */
static struct {
	u32 msr;
	u64 value;
} registers[128];
static unsigned int nr_registers;

static int __init lbr_model_setup(char *name)
{
	for (int i = 0; i < ARRAY_SIZE(cpus); i++) {
		if (!strcmp(name, cpus[i].name)) {
			lbr_cpu = cpus[i];
			lbr_cpu.max_depth = lbr_cpu.max_depth ?: lbr_cpu.depth;
			return 0;
		}
	}

	return -EINVAL;
}
early_param("lbr_model", lbr_model_setup);

struct lbr_entry *lbr_model_records(void)
{
	return records;
}

unsigned int lbr_model_depth(void)
{
	return lbr_cpu.arch_lbr ? *lbr_model_msr(MSR_ARCH_LBR_DEPTH) : lbr_cpu.max_depth;
}

u64 *lbr_model_record_msr(u32 msr)
{
	u32 from, to, info;

	if (lbr_cpu.amd) {
		u32 n = msr - MSR_AMD_SAMP_BR_FROM;

		if (n >= 2 * lbr_cpu.max_depth)
			return NULL;
		return n % 2 ? &records[n / 2].to : &records[n / 2].from;
	}

	from = msr - (lbr_cpu.arch_lbr ? MSR_ARCH_LBR_FROM_0 : MSR_LBR_NHM_FROM);
	to = msr - (lbr_cpu.arch_lbr ? MSR_ARCH_LBR_TO_0 : MSR_LBR_NHM_TO);
	info = msr - (lbr_cpu.arch_lbr ? MSR_ARCH_LBR_INFO_0 : MSR_LBR_INFO_0);

	if (from < lbr_cpu.max_depth)
		return &records[from].from;
	if (to < lbr_cpu.max_depth)
		return &records[to].to;
	if (info < lbr_cpu.max_depth)
		return &records[info].info;
	return NULL;
}

u64 *lbr_model_msr(u32 msr)
{
	u64 *record = lbr_model_record_msr(msr);

	if (record)
		return record;

	for (int i = 0; i < nr_registers; i++) {
		if (registers[i].msr == msr)
			return &registers[i].value;
	}

	if (nr_registers == ARRAY_SIZE(registers))
		panic("lbr_model: no room for MSR %#x\n", msr);
	registers[nr_registers].msr = msr;
	return &registers[nr_registers++].value;
}

u64 *lbr_model_status(void)
{
	return lbr_model_msr(lbr_cpu.amd ? MSR_AMD64_PERF_CNTR_GLOBAL_STATUS :
					   MSR_CORE_PERF_GLOBAL_STATUS);
}

u64 *lbr_model_global_ctrl(void)
{
	return lbr_model_msr(lbr_cpu.amd ? MSR_AMD64_PERF_CNTR_GLOBAL_CTL :
					   MSR_CORE_PERF_GLOBAL_CTRL);
}

bool lbr_model_counting(void)
{
	return *lbr_model_global_ctrl();
}

bool lbr_model_recording(void)
{
	if (*lbr_model_status() & GLOBAL_STATUS_LBRS_FROZEN)
		return false;
	if (lbr_cpu.amd)
		return *lbr_model_msr(MSR_AMD_DBG_EXTN_CFG) & DBG_EXTN_CFG_LBRV2EN;
	if (lbr_cpu.arch_lbr)
		return *lbr_model_msr(MSR_ARCH_LBR_CTL) & ARCH_LBR_CTL_LBREN;
	return *lbr_model_msr(MSR_IA32_DEBUGCTLMSR) & DEBUGCTLMSR_LBR;
}

static bool privilege_selected(bool kernel)
{
	u64 select;

	if (lbr_cpu.arch_lbr)
		return *lbr_model_msr(MSR_ARCH_LBR_CTL) & (kernel ? CTL_KERNEL : CTL_USER);

	select = *lbr_model_msr(lbr_cpu.amd ? MSR_AMD64_LBR_SELECT : MSR_LBR_SELECT);
	return !(select & (kernel ? SELECT_NO_KERNEL : SELECT_NO_USER));
}

static struct lbr_entry *next_record(void)
{
	u64 *tos;

	/* These keep the newest record first. Older Intel parts have a ring. */
	if (lbr_cpu.amd || lbr_cpu.arch_lbr) {
		memmove(records + 1, records, (lbr_model_depth() - 1) * sizeof(*records));
		return records;
	}

	tos = lbr_model_msr(MSR_LBR_TOS);
	*tos = (*tos + 1) % lbr_model_depth();
	return &records[*tos];
}

void lbr_model_count(int idx)
{
	u64 select = *lbr_model_msr(MSR_IA32_PMC_V6_GP0_CFG_A + MSR_IA32_PMC_V6_STEP * idx);

	if (select & ARCH_PERFMON_EVENTSEL_BR_CNTR && logged[idx] < LBR_INFO_BR_CNTR_MASK)
		logged[idx]++;
}

static u64 take_logged_counts(void)
{
	u64 counts = 0;

	for (int idx = 0; idx < LBR_MODEL_COUNTERS; idx++) {
		counts |= logged[idx] << idx * LBR_INFO_BR_CNTR_BITS;
		logged[idx] = 0;
	}

	return counts << LBR_INFO_BR_CNTR_OFFSET;
}

static void add_record(unsigned long code, unsigned long to, unsigned int n)
{
	struct lbr_entry *record = next_record();

	record->from = code + n * LBR_CODE_INSN_SIZE;
	record->to = to + (n + 1) * LBR_CODE_INSN_SIZE;
	record->info = take_logged_counts();

	if (lbr_cpu.amd || lbr_cpu.format == LBR_FORMAT_EIP_FLAGS2)
		record->from &= ADDRESS_MASK;
	if (lbr_cpu.amd)
		record->to = (record->to & ADDRESS_MASK) | AMD_TO_VALID;
	if (lbr_cpu.arch_lbr)
		record->info |= (n % 2 ? INFO_TYPE_JCC : INFO_TYPE_REL_JMP) <<
				LBR_INFO_BR_TYPE_OFFSET;
}

void lbr_model_record(unsigned long code, unsigned int n)
{
	add_record(code, code, n);
}

void lbr_model_cross(unsigned long code, unsigned long to, unsigned int n)
{
	if (lbr_model_recording() && privilege_selected(kernel_ip(to)))
		add_record(code, to, n);
}

void lbr_model_branch(unsigned long code, unsigned int n)
{
	lbr_model_cross(code, code, n);
}

void lbr_model_wipe(void)
{
	memset(records, 0, sizeof(records));
}

static void freeze(void)
{
	u64 *debugctl = lbr_model_msr(MSR_IA32_DEBUGCTLMSR);

	if (lbr_cpu.no_freeze || !(*debugctl & DEBUGCTLMSR_FREEZE_LBRS_ON_PMI))
		return;

	if (lbr_cpu.amd || lbr_cpu.version >= 4)
		*lbr_model_status() |= GLOBAL_STATUS_LBRS_FROZEN;
	else
		*debugctl &= ~DEBUGCTLMSR_LBR;
}

void lbr_model_overflow(int idx)
{
	*lbr_model_msr(lbr_model_counter_msr(idx)) = 0;
	*lbr_model_status() |= lbr_model_pebs_assist(idx) ?: BIT_ULL(idx);
	freeze();
}

void lbr_model_nmi(void)
{
	asm volatile("int $2" ::: "memory");
}
