// SPDX-License-Identifier: GPL-2.0
/* From a sink's bytes to sync points. */
#include "tests/tests.h"
#include "util/debug.h"
#include "util/etm-decoder/frame.h"
#include "util/etm-decoder/sync.h"
#include "fixture.h"

#define ID(id)		((id) << 1 | 1)
#define BARRIER_WORD	LIST(0xff, 0xff, 0xff, 0x7f)

static struct etm_unframer unframer;

static enum etm_frame_stop unframe(u8 id, const u8 *frames, size_t size)
{
	etm_unframer__reset(&unframer);
	unframer.id = id;
	unframer.find_wiped = true;
	return etm_unframer__run(&unframer, frames, &size);
}

static bool holds(u8 id, const u8 *bytes, size_t size)
{
	return test_bit(id, unframer.seen) && unframer.size[id] == size &&
	       !memcmp(unframer.bytes[id], bytes, size);
}

static int test__low_bits(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	unframe(0x10, BYTES(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 0x85));
	TEST_ASSERT_VAL("bits 0, 2 and 7 go back to bytes 0, 4 and 14",
			holds(0x10, BYTES(1, 1, 2, 3, 5, 5, 6, 7, 8, 9, 10, 11, 12, 13, 15)));
	return TEST_OK;
}

static int test__changes_of_id(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	unframe(ETM_ID_NONE,
		BYTES(0x20, 0x21, ID(0x10), 0xa1, 0xa2, 0xa3, ID(0x12), 0xa4,
		      0xb0, 0xb1, ID(0), 0x00, 0x00, 0x00, ID(0x10), 0x08,
		      0xc0, 0xc1, ID(0), 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0));
	TEST_ASSERT_VAL(
		"a delayed ID leaves one byte behind; the last one applies to the next frame",
		holds(0x10, BYTES(0xa1, 0xa2, 0xa3, 0xa4, 0xc0, 0xc1)));
	TEST_ASSERT_VAL("the other unit", holds(0x12, BYTES(0xb0, 0xb1)));
	TEST_ASSERT_VAL("padding is no unit's", bitmap_weight(unframer.seen, ETM_NR_IDS) == 2);
	return TEST_OK;
}

static int test__bad_frames(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	u8 frames[2 * ETM_FRAME_SIZE] = { 2, [ETM_FRAME_SIZE] = BARRIER_WORD, BARRIER_WORD,
					  BARRIER_WORD, BARRIER_WORD };
	size_t size = sizeof(frames);

	unframer.id = 0x10;
	TEST_ASSERT_VAL("barrier",
			etm_unframer__run(&unframer, frames, &size) == ETM_FRAME_BARRIER);
	TEST_ASSERT_VAL("what came before it is kept", size == 16 && unframer.size[0x10] == 15);
	TEST_ASSERT_VAL("what follows it is nobody's", unframer.id == ETM_ID_NONE);

	TEST_ASSERT_VAL("reserved ID",
			unframe(0x10, BYTES(ID(0x72), [15] = 0)) == ETM_FRAME_DAMAGED);
	TEST_ASSERT_VAL("flush ID", unframe(0x10, BYTES(ID(0x7b), [15] = 0)) == ETM_FRAMES_DONE);
	return TEST_OK;
}

/* Four frames stop as @expected, in one batch and one at a time. */
static bool four_frames(enum etm_frame_stop expected, const u8 *frames, size_t size)
{
	enum etm_frame_stop stop = unframe(0x10, frames, ETM_FRAME_SIZE);

	for (size_t at = ETM_FRAME_SIZE; !stop && at < size; at += ETM_FRAME_SIZE)
		stop = etm_unframer__run(&unframer, frames + at, &(size_t){ ETM_FRAME_SIZE });
	return stop == expected && unframe(0x10, frames, size) == expected;
}

static int test__zeros(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	/* A 64-bit address below 16 MiB ends in five zeros, and a sync point starts with eleven. */
	TEST_ASSERT_VAL("a low address, and then a sync point", four_frames(ETM_FRAMES_DONE,
			BYTES([11] = 0x9d, 0x10, 0x02, 0x40, [33] = 0x80, [48] = 2, [63] = 0)));
	TEST_ASSERT_VAL("the sync point is there",
			etm_sync__find(unframer.bytes[0x10], unframer.size[0x10]) == 20);
	TEST_ASSERT_VAL("another unit comes between", four_frames(ETM_FRAMES_DONE,
			BYTES([16] = ID(0x12), 0xf7, ID(0x10), 0x80, [32] = 2, [48] = 2, [63] = 0)));

	TEST_ASSERT_VAL("one frame wiped", four_frames(ETM_FRAME_DAMAGED,
			BYTES([17] = 0xf7, [32] = 2, [48] = 2, [63] = 0)));
	TEST_ASSERT_VAL("one wiped, and then another unit", four_frames(ETM_FRAME_DAMAGED,
			BYTES([16] = ID(0x12), 0x80, [32] = ID(0x10), 0xf7, [48] = 2, [63] = 0)));
	TEST_ASSERT_VAL("two wiped, before what could end a sync point",
			four_frames(ETM_FRAME_DAMAGED, BYTES([32] = 0x80, [48] = 2, [63] = 0)));
	TEST_ASSERT_VAL("padding", unframe(ETM_ID_NONE, BYTES([63] = 0)) == ETM_FRAMES_DONE);
	return TEST_OK;
}

static int test__sync_search(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	u8 bytes[300];

	for (size_t at = 0; at + ETM_SYNC_ZEROS < sizeof(bytes); at++) {
		memset(bytes, ATOM_E, sizeof(bytes));
		memset(bytes + at, 0, ETM_SYNC_ZEROS);
		bytes[at + ETM_SYNC_ZEROS] = ETM_SYNC_LAST;
		TEST_ASSERT_VAL("at any offset", etm_sync__find(bytes, sizeof(bytes)) == at);
		TEST_ASSERT_VAL("not when cut off", etm_sync__find(bytes, at + 11) == at + 11);

		memset(bytes, 0, at);
		TEST_ASSERT_VAL("after more zeros", etm_sync__find(bytes, sizeof(bytes)) == at);

		bytes[at] = ATOM_E;
		TEST_ASSERT_VAL("not with ten",
				etm_sync__find(bytes, sizeof(bytes)) == sizeof(bytes));
	}
	return TEST_OK;
}

static int test__heads(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	const struct etm_unit *unit = &etm_test_ete;
	struct etm_head head;

	TEST_ASSERT_VAL("a start", etm_head__parse(&head, unit,
			BYTES(SYNC, TRACE_ON, USER(3), ATOM_E, STAMP(9))));
	TEST_ASSERT_VAL("its anchor", head.size == 14 && head.anchored && head.trace_on &&
			head.address == CODE_START + 12 && head.context.cid == 7);
	TEST_ASSERT_VAL("its time", head.timestamp == 9 && head.prompt);

	etm_head__parse(&head, unit, BYTES(SYNC, STAMP(5), ATOM_E, USER(3), IRQ(4), STAMP(9)));
	TEST_ASSERT_VAL("an atom in the head", head.size == 17 && !head.trace_on);
	TEST_ASSERT_VAL("a time from before it does not count",
			head.timestamp == 9 && !head.prompt);

	TEST_ASSERT_VAL("no Trace Info", !etm_head__parse(&head, unit, BYTES([11] = 0x80, ATOM_E)));
	TEST_ASSERT_VAL("more in flight than can be",
			!etm_head__parse(&head, unit, BYTES(SYNC_IN_FLIGHT(2))));
	return TEST_OK;
}

static struct test_case tests__etm_frames[] = {
	TEST_CASE("Low bits", low_bits),
	TEST_CASE("Changes of ID", changes_of_id),
	TEST_CASE("Barriers and damage", bad_frames),
	TEST_CASE("Frames of zeros", zeros),
	TEST_CASE("Sync search", sync_search),
	TEST_CASE("Heads", heads),
	{ .name = NULL, }
};

struct test_suite suite__etm_frames = {
	.desc = "CoreSight frames and sync points",
	.test_cases = tests__etm_frames,
};
