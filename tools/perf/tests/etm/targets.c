// SPDX-License-Identifier: GPL-2.0
#include "util/etm-decoder/calls.h"
#include "util/etm-decoder/frame.h"
#include "util/etm-decoder/sync.h"
#include "fixture.h"
#include "targets.h"

#define NR_INSNS	32

static struct etm_unit pick_unit(u8 bits)
{
	struct etm_unit unit = bits & 1 ? etm_test_ete : etm_test_v4;

	unit.configr |= bits & 2 ? ETM_CONFIGR_RETURN_STACK : 0;
	unit.idr0 |= bits & 4 ? ETM_IDR0_TIMESTAMP_MARKERS : 0;
	unit.idr0 &= bits & 8 ? ~ETM_IDR0_COMMIT_APART : ~0U;
	unit.idr8 = bits & 16 ? 4 : 0;
	return unit;
}

/* A batch must give what its frames give one at a time. */
bool etm_fuzz__frames(const u8 *bytes, size_t size)
{
	static struct etm_unframer whole, single;
	size_t batch = min_t(size_t, size, ETM_FRAME_BATCH), done[ETM_NR_IDS] = {};
	unsigned int id;

	whole.find_wiped = true;
	single.find_wiped = true;
	etm_unframer__reset(&whole);
	etm_unframer__reset(&single);
	etm_unframer__run(&whole, bytes, &batch);

	for (size_t at = 0; at + ETM_FRAME_SIZE <= batch; at += ETM_FRAME_SIZE) {
		size_t frame = ETM_FRAME_SIZE;

		if (etm_unframer__run(&single, bytes + at, &frame))
			return false;
		for_each_set_bit(id, single.seen, ETM_NR_IDS) {
			if (memcmp(whole.bytes[id] + done[id], single.bytes[id], single.size[id]))
				return false;
			done[id] += single.size[id];
		}
	}
	for_each_set_bit(id, whole.seen, ETM_NR_IDS) {
		if (done[id] != whole.size[id])
			return false;
	}
	return true;
}

static bool finds_first_sync(const u8 *bytes, size_t size)
{
	static const u8 sync[ETM_SYNC_ZEROS + 1] = { [ETM_SYNC_ZEROS] = ETM_SYNC_LAST };
	const u8 *first = memmem(bytes, size, sync, sizeof(sync));

	return etm_sync__find(bytes, size) == (first ? (size_t)(first - bytes) : size);
}

/* The parser moves on or stops, stays inside its bytes, and needs none beyond a packet. */
bool etm_fuzz__packets(const u8 *bytes, size_t size)
{
	struct etm_unit unit = pick_unit(size ? bytes[0] : 0);
	struct etm_parser parser;
	struct etm_head head;

	if (!size--)
		return true;
	bytes++;
	if (!finds_first_sync(bytes, size) ||
	    (etm_head__parse(&head, &unit, bytes, size) && head.size > size))
		return false;

	for (etm_parser__init(&parser, &unit, bytes, size);;) {
		struct etm_parser before = parser;
		struct etm_packet packet;
		enum etm_packet_type type = etm_parser__next(&parser, &packet);

		if (type <= ETM_PACKET_BAD)
			return parser.pos == before.pos;
		if (parser.pos <= before.pos || parser.pos > parser.end)
			return false;

		before.end = parser.pos;
		if (etm_parser__next(&before, &packet) != type || before.pos != parser.pos ||
		    memcmp(before.address, parser.address, sizeof(parser.address)))
			return false;
	}
}

struct flow_check {
	u32 code[NR_INSNS];
	struct etm_calls calls;
	bool sound;
};

/* Whatever the trace says, an A64 branch is one in the code, and lies on from the last. */
static bool branch_is_sound(const struct flow_check *check, const struct etm_branch *branch, u64 pc)
{
	u64 index = (branch->from - CODE_START) / A64_INSN_SIZE;
	s32 offset = 0;

	if (index >= NR_INSNS || branch->from < round_down(pc, A64_INSN_SIZE) ||
	    a64__classify(check->code[index], &offset) != branch->insn)
		return false;
	if (etm_insn__is_direct(branch->insn))
		return branch->to == CODE_START + (index + offset) * A64_INSN_SIZE;
	return etm_insn__is_indirect(branch->insn);
}

static void check_path(void *data, const struct etm_path *path)
{
	struct flow_check *check = data;
	u32 branch = 0, insns = 0;

	etm_array__for_each(&path->runs, run) {
		u64 pc = run->start;

		check->sound &= run->first_branch == branch && run->first_insn == insns &&
				run->first_stamp <= run->end_stamp &&
				run->end_stamp <= path->stamps.nr + 1 &&
				run->end_branch <= path->branches.nr;
		for (; check->sound && branch < run->end_branch; branch++) {
			const struct etm_branch *at = &path->branches.at[branch];

			check->sound = at->insns > insns &&
				       (!run->context.aarch64 || branch_is_sound(check, at, pc));
			insns = at->insns;
			pc = at->to;
		}
		check->sound &= run->end_insn >= insns;
		insns = run->end_insn;
	}
	etm_array__for_each(&path->counts, count) {
		check->sound &= count->place == ETM_COUNT_EARLIER ||
				(count->run < path->runs.nr &&
				 count->insns >= path->runs.at[count->run].first_insn &&
				 count->insns <= path->runs.at[count->run].end_insn);
	}
	check->sound &= branch == path->branches.nr &&
			!etm_calls__follow(&check->calls, path->branches.at, branch, NULL);
}

static u32 pick_insn(u8 bits)
{
	int offset = (bits >> 3) - 16;
	const u32 others[] = { NOP, ISB, WFE, SVC, RET, ERET, BR_X1, BLR_X1 };
	const u32 choices[] = {
		NOP, NOP, B_NE(offset), B_NE(offset), B(offset), BL(offset), RET,
		others[bits >> 3 & 7],
	};

	return choices[bits & 7];
}

bool etm_fuzz__flow(const u8 *bytes, size_t size)
{
	static const u8 start[] = { SYNC, TRACE_ON, USER(0) };
	struct flow_check check = { .sound = true };
	struct etm_test_trace trace;
	struct etm_unit unit;
	u8 *stream;

	if (size <= NR_INSNS)
		return true;

	unit = pick_unit(*bytes++);
	for (size_t i = 0; i < NR_INSNS; i++)
		check.code[i] = pick_insn(*bytes++);
	size -= 1 + NR_INSNS;

	stream = malloc(sizeof(start) + size);
	if (!stream)
		return false;
	memcpy(mempcpy(stream, start, sizeof(start)), bytes, size);

	trace = (struct etm_test_trace){
		&unit, check.code, sizeof(check.code), stream, sizeof(start) + size
	};
	for (int opencsd = 0; opencsd <= 1; opencsd++)
		check.sound = !etm_test__decode(&trace, opencsd, check_path, &check) && check.sound;

	etm_calls__exit(&check.calls);
	free(stream);
	return check.sound;
}
