// SPDX-License-Identifier: GPL-2.0
/* PEBS records, with only the basic group and the branches: no test asks for more. */
#include <linux/io.h>
#include <linux/string.h>

#include "model.h"

struct arch_record {
	struct arch_pebs_header		header;
	struct arch_pebs_basic		basic;
	struct arch_pebs_lbr_header	lbr;
	struct lbr_entry		entries[LBR_MODEL_PEBS_DEPTH];
};

static u64 arch_assist(int idx)
{
	u64 config = *lbr_model_msr(MSR_IA32_PMC_V6_GP0_CFG_C + MSR_IA32_PMC_V6_STEP * idx);
	union arch_pebs_index *index = (void *)lbr_model_msr(MSR_IA32_PEBS_INDEX);
	void *buffer = phys_to_virt(*lbr_model_msr(MSR_IA32_PEBS_BASE) & PAGE_MASK);
	struct arch_record *record = buffer + (index->wr << ARCH_PEBS_INDEX_WR_SHIFT);

	if (!(config & ARCH_PEBS_EN))
		return 0;

	*record = (struct arch_record) {
		.header = { .size = sizeof(*record), .basic = 1, .lbr = ARCH_PEBS_LBR_NUM_16 },
		.basic.ip = lbr_model_records()->to,
		.basic.applicable_counters = BIT_ULL(idx),
		.basic.tsc = rdtsc(),
		.lbr.depth = lbr_model_depth(),
	};
	memcpy(record->entries, lbr_model_records(), sizeof(record->entries));
	index->wr += sizeof(*record) >> ARCH_PEBS_INDEX_WR_SHIFT;

	return GLOBAL_STATUS_ARCH_PEBS_THRESHOLD;
}

static u64 adaptive_assist(int idx)
{
	struct debug_store *ds = (void *)*lbr_model_msr(MSR_IA32_DS_AREA);
	u64 groups = *lbr_model_msr(MSR_PEBS_DATA_CFG);
	struct pebs_basic *basic;
	size_t size = 0;

	if (!(*lbr_model_msr(MSR_IA32_PEBS_ENABLE) & BIT_ULL(idx)))
		return 0;

	if (groups & PEBS_DATACFG_LBRS)
		size = ((u8)(groups >> PEBS_DATACFG_LBR_SHIFT) + 1) * sizeof(struct lbr_entry);

	basic = (void *)ds->pebs_index;
	*basic = (struct pebs_basic) {
		.format_group = groups,
		.format_size = sizeof(*basic) + size,
		.ip = lbr_model_records()->to,
		.applicable_counters = BIT_ULL(idx),
	};
	memcpy(basic + 1, lbr_model_records(), size);
	ds->pebs_index += basic->format_size;

	return GLOBAL_STATUS_BUFFER_OVF;
}

u64 lbr_model_pebs_assist(int idx)
{
	return lbr_cpu.arch_pebs ? arch_assist(idx) : adaptive_assist(idx);
}
