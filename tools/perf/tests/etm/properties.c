// SPDX-License-Identifier: GPL-2.0
/*
 * Seeded properties. A random program takes a random path. However its trace is
 * cut up, and wherever decoding starts, the branches must be those it took.
 */
#include "tests/tests.h"
#include "util/debug.h"
#include "util/etm-decoder/frame.h"
#include "util/etm-decoder/sync.h"
#include "fixture.h"

#define NR_SEEDS	40
#define NR_INSNS	128
#define NR_STEPS	3000
#define IRQ_ODDS	50
#define MAX_SYNCS	(NR_STEPS + 1)

/* For each sync point, where it is and how many branches came before its anchor. */
struct sync_point {
	size_t offset, branches;
};

struct simulation {
	u64 seed;
	struct etm_unit unit;
	u32 in_flight;
	u32 irq_odds;
	u32 code[NR_INSNS];
	u8 bytes[NR_STEPS * 96];
	size_t size;
	struct { u8 from, to; } branches[NR_STEPS];
	size_t nr_branches;
	struct sync_point syncs[MAX_SYNCS];
	size_t nr_syncs;
	size_t checked;		/* the branch that the decoder should give next */
	bool wrong;
};

static u32 choose(struct simulation *sim, u32 below)
{
	return etm_test__random(&sim->seed, below);
}

static void emit(struct simulation *sim, const u8 *bytes, size_t size)
{
	memcpy(sim->bytes + sim->size, bytes, size);
	sim->size += size;
}

static void write_program(struct simulation *sim)
{
	for (int i = 0; i < NR_INSNS; i++) {
		int offset = (int)choose(sim, NR_INSNS) - i;
		const u32 choices[] = {
			NOP, NOP, NOP, NOP, ISB, B_NE(offset), B_NE(offset), B_NE(offset),
			B(offset), BL(offset), BR_X1, BLR_X1, RET,
		};

		sim->code[i] = i == NR_INSNS - 1 ? RET : choices[choose(sim, ARRAY_SIZE(choices))];
	}
}

/* The unit has sent @nr more atoms or exceptions. */
static void send(struct simulation *sim, u32 nr)
{
	sim->in_flight = min(sim->in_flight + nr, sim->unit.idr8);
}

/* Perhaps run down a wrong path and take it back, and commit some of what is in flight. */
static void speculate(struct simulation *sim)
{
	u32 wrong = choose(sim, 4) ? 0 : 1 + choose(sim, min(sim->unit.idr8, 3U));
	u32 nr;

	for (u32 i = 0; i < wrong; i++) {
		u8 pc = choose(sim, NR_INSNS);

		if (choose(sim, 4))
			emit(sim, BYTES(ATOM_E, ADDRESS(pc)));
		else
			emit(sim, BYTES(IRQ(pc)));
	}
	send(sim, wrong);
	sim->in_flight -= wrong;
	if (wrong)
		emit(sim, BYTES(CANCEL(wrong)));

	nr = choose(sim, 3) ? 0 : choose(sim, sim->in_flight + 1);
	sim->in_flight -= nr;
	if (nr)
		emit(sim, BYTES(COMMIT(nr)));
}

static void emit_atom(struct simulation *sim, bool taken)
{
	if (sim->unit.idr8 && !choose(sim, 5))
		emit(sim, BYTES(taken ? ATOM_N : ATOM_E, MISPREDICT));
	else
		emit(sim, BYTES(taken ? ATOM_E : ATOM_N));
	send(sim, 1);
}

static void emit_sync(struct simulation *sim)
{
	if (sim->in_flight)
		emit(sim, BYTES(SYNC_IN_FLIGHT(sim->in_flight)));
	else
		emit(sim, BYTES(SYNC));
}

static void commit_all(struct simulation *sim)
{
	if (sim->in_flight)
		emit(sim, BYTES(COMMIT(sim->in_flight)));
	sim->in_flight = 0;
}

static void emit_anchor(struct simulation *sim, size_t sync, u8 pc)
{
	sim->syncs[sim->nr_syncs++] = (struct sync_point){ sync, sim->nr_branches };
	if (!sync || !choose(sim, 3))
		emit(sim, BYTES(TRACE_ON));
	emit(sim, BYTES(USER(pc)));
}

/* Run one block. A sync point can come before its atom, or between that and the target. */
static u8 step(struct simulation *sim, u8 pc, u32 sync_odds)
{
	u32 sync = choose(sim, sync_odds);
	size_t offset = sim->size;
	enum etm_insn insn;
	s32 distance = 0;
	bool taken;
	u8 next;

	while ((insn = a64__classify(sim->code[pc], &distance)) == ETM_INSN_PLAIN)
		pc++;
	taken = insn != ETM_INSN_COND || choose(sim, 2);
	next = etm_insn__is_indirect(insn) ? (int)choose(sim, NR_INSNS) :
	       taken && insn != ETM_INSN_ISB ? pc + distance : pc + 1;
	if (taken && insn != ETM_INSN_ISB)
		sim->branches[sim->nr_branches++] = (typeof(*sim->branches)){ pc, next };

	if (sync == 0)
		emit_sync(sim);
	emit_atom(sim, taken);
	if (sync == 1) {
		offset = sim->size;
		emit_sync(sim);
	}

	if (sync <= 1)
		emit_anchor(sim, offset, next);
	else if (etm_insn__is_indirect(insn))
		emit(sim, BYTES(ADDRESS(next)));
	if (sim->irq_odds > IRQ_ODDS && !choose(sim, 20))
		emit(sim, BYTES(STAMP(pc | 1)));
	if (!choose(sim, sim->irq_odds)) {
		emit(sim, BYTES(IRQ(next), STAMP(1), TRACE_ON, USER(next)));
		send(sim, 1);
	}
	if (sim->unit.idr8)
		speculate(sim);
	/* What is in flight at one sync point is resolved before the next. */
	if (sync <= 1)
		commit_all(sim);
	return next;
}

/* With rare interrupts, there are timestamps between them. */
static void simulate_with(struct simulation *sim, u64 seed, u32 max_in_flight, u32 irq_odds,
			  u32 sync_odds)
{
	u8 pc = 0;

	memset(sim, 0, sizeof(*sim));
	sim->seed = seed;
	sim->irq_odds = irq_odds;
	sim->unit = etm_test_ete;
	sim->unit.idr8 = max_in_flight;
	write_program(sim);
	emit(sim, BYTES(SYNC));
	emit_anchor(sim, 0, pc);
	for (int i = 0; i < NR_STEPS; i++)
		pc = step(sim, pc, sync_odds);
	commit_all(sim);
}

static void simulate(struct simulation *sim, u64 seed, u32 max_in_flight)
{
	simulate_with(sim, seed, max_in_flight, IRQ_ODDS, 4 << seed % 8);
}

static void check_path(void *data, const struct etm_path *path)
{
	struct simulation *sim = data;

	etm_array__for_each(&path->branches, branch) {
		size_t i = sim->checked++;

		sim->wrong |= i >= sim->nr_branches ||
			      branch->from != CODE_START + sim->branches[i].from * 4U ||
			      branch->to != CODE_START + sim->branches[i].to * 4U;
	}
}

/* Decode the bytes from @offset, which must give the branches from @first on. */
static bool decodes(struct simulation *sim, size_t offset, size_t first, bool opencsd)
{
	struct etm_test_trace trace = {
		&sim->unit, sim->code, sizeof(sim->code), sim->bytes + offset, sim->size - offset
	};

	sim->checked = first;
	return !etm_test__decode(&trace, opencsd, check_path, sim) && !sim->wrong &&
	       sim->checked == sim->nr_branches;
}

static struct simulation simulation;

static int test__any_sync_points(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	for (u64 seed = 0; seed < NR_SEEDS; seed++) {
		pr_debug("seed %d\n", (int)seed);
		simulate(&simulation, seed, 0);
		TEST_ASSERT_VAL("native", decodes(&simulation, 0, 0, false));
		TEST_ASSERT_VAL("OpenCSD", decodes(&simulation, 0, 0, true));
	}
	return TEST_OK;
}

static int test__any_depth(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	for (u64 seed = 0; seed < NR_SEEDS; seed++) {
		pr_debug("seed %d\n", (int)seed);
		simulate(&simulation, seed, 1 + seed);
		TEST_ASSERT_VAL("native", decodes(&simulation, 0, 0, false));
		TEST_ASSERT_VAL("OpenCSD", decodes(&simulation, 0, 0, true));
	}
	return TEST_OK;
}

static int test__any_start(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	struct simulation *sim = &simulation;

	for (u64 seed = 0; seed < NR_SEEDS; seed++) {
		pr_debug("seed %d\n", (int)seed);
		simulate(sim, seed, seed % 3 * 8);
		for (int i = 0; i < 10; i++) {
			size_t offset = choose(sim, sim->syncs[sim->nr_syncs - 1].offset + 1);
			size_t sync =
				etm_bisect(n, 0, sim->nr_syncs, sim->syncs[n].offset < offset);

			TEST_ASSERT_VAL("from the next sync point",
					decodes(sim, offset, sim->syncs[sync].branches, false));
		}
	}
	return TEST_OK;
}

/* All that paths say to a reader of the last @tail branches of each run, as one number. */
struct summary {
	size_t tail;
	u64 hash;
	size_t nr_branches;
};

static void mix(struct summary *summary, u64 a, u64 b)
{
	summary->hash = ((summary->hash * 1000003) ^ a) * 1000003 ^ b;
}

static void summarize(void *data, const struct etm_path *path)
{
	struct summary *summary = data;

	summary->nr_branches += path->branches.nr;
	etm_array__for_each(&path->stamps, stamp)
		mix(summary, stamp->ticks, 0);
	etm_array__for_each(&path->runs, run) {
		size_t nr = min_t(size_t, run->end_branch - run->first_branch, summary->tail);

		mix(summary, run->start, run->end);
		mix(summary, run->first_stamp, run->end_stamp);
		mix(summary, run->how, run->exit_stamped);
		for (size_t at = run->end_branch - nr; at < run->end_branch; at++) {
			const struct etm_branch *branch = &path->branches.at[at];

			mix(summary, branch->from, branch->to);
			mix(summary, run->end_insn - branch->insns,
			    etm_bisect(i, 0, path->stamps.nr, path->stamps.at[i].insns < branch->insns));
		}
	}
}

static int test__any_tail(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	struct simulation *sim = &simulation;
	size_t skipped = 0;

	for (u64 seed = 0; seed < 4 * NR_SEEDS; seed++) {
		struct summary whole = { .tail = 1 << seed % 8 }, tails = whole;
		struct etm_test_trace trace = { &sim->unit, sim->code, sizeof(sim->code), sim->bytes, 0 };

		pr_debug("seed %d\n", (int)seed);
		simulate_with(sim, seed, seed % 5 ? 0 : 8, 600, 2000);
		trace.size = sim->size;
		TEST_ASSERT_VAL("whole", !etm_test__decode(&trace, false, summarize, &whole));
		TEST_ASSERT_VAL("tails", !etm_test__decode_tails(&trace, tails.tail, summarize, &tails));
		TEST_ASSERT_VAL("the same runs, times and tails", tails.hash == whole.hash);
		skipped += whole.nr_branches - tails.nr_branches;
	}
	TEST_ASSERT_VAL("some branches are skipped", skipped);
	return TEST_OK;
}

/* The guess is that two packets of atoms hold a taken branch. Here eight do. */
static int test__sparse_tail(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	static const u32 code[] = { B_NE(8), B_NE(7), B_NE(6), B_NE(5), B_NE(4), B_NE(3), B_NE(2), RET };
	struct simulation *sim = &simulation;
	struct etm_test_trace trace = { &etm_test_ete, code, sizeof(code), sim->bytes, 0 };
	struct summary tails = { .tail = 64 };

	sim->size = 0;
	emit(sim, BYTES(SYNC, TRACE_ON, USER(0)));
	for (int i = 0; i < 200; i++)
		emit(sim, BYTES(ATOM_N, ATOM_N, ATOM_N, ATOM_N, ATOM_N, ATOM_N, ATOM_N, ATOM_E,
				ADDRESS(0)));
	emit(sim, BYTES(IRQ(0)));
	trace.size = sim->size;

	TEST_ASSERT_VAL("decodes", !etm_test__decode_tails(&trace, tails.tail, summarize, &tails));
	TEST_ASSERT_VAL("a whole tail", tails.nr_branches >= tails.tail);
	return TEST_OK;
}

/* A run keeps the numbers of its branches when its chunk is decoded again, perhaps with phrases. */
static int test__same_skips(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	static const u32 code[] = { RET };
	struct simulation *sim = &simulation;
	struct etm_test_trace trace = { &etm_test_ete, code, sizeof(code), sim->bytes, 0 };
	struct summary tails = { .tail = 4 };

	sim->size = 0;
	emit(sim, BYTES(SYNC, TRACE_ON, USER(0)));
	for (int i = 0; i < 1000; i++) {
		emit(sim, BYTES(ATOM_E, ADDRESS(0)));
		if (i == 300)
			emit(sim, BYTES(ETM_HEADER_IGNORE, STAMP(5)));
	}
	emit(sim, BYTES(IRQ(0)));
	trace.size = sim->size;

	TEST_ASSERT_VAL("alike", !etm_test__decode_tails(&trace, tails.tail, summarize, &tails));
	TEST_ASSERT_VAL("skipped on both sides of the timestamp", tails.nr_branches < 500);
	return TEST_OK;
}

/* Each of four places has one of two images, and they change places as the trace goes on. */
static bool find_moving_code(void *data, const struct etm_context *context __maybe_unused,
			     u64 address, size_t pos, struct etm_region *region)
{
	struct etm_test_image *images = data;
	size_t place = (address - CODE_START) / 64, epoch = pos / 300;

	*region = (struct etm_region){
		CODE_START + place * 64, &images[(place / 2 + epoch) % 2].image, (epoch + 1) * 300,
	};
	return true;
}

/* Whether the simulation's bytes give one run, and the same path with @replayer's phrases. */
static bool replays(const struct simulation *sim, struct etm_decoder *replayer,
		    etm_find_code_t find_code, void *data)
{
	struct etm_chunk chunk = {
		.unit = &etm_test_ete, .bytes = sim->bytes, .size = sim->size,
		.find_code = find_code, .data = data,
	};
	struct etm_decoder decoder = {};
	struct etm_path path = {};
	bool same = !etm_decoder__decode(&decoder, &chunk, &path) && !decoder.phrases.table &&
		    path.runs.nr == 1 && path.runs.at->how == ETM_END_OFF &&
		    etm_test__replays(replayer, chunk, &path);

	etm_path__exit(&path);
	etm_decoder__exit(&decoder);
	return same;
}

static int test__moving_phrases(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	static const u32 near[] = { B_NE(2), NOP, RET }, far[] = { NOP, B_NE(3), NOP, NOP, BR_X1 };
	struct simulation *sim = &simulation;
	struct etm_test_image images[2] = {};
	struct etm_decoder replayer = {};
	bool same;

	sim->seed = 1;
	sim->size = 0;
	emit(sim, BYTES(SYNC, TRACE_ON, USER(0)));
	for (int i = 0; i < 2000; i++) {
		u8 atom = choose(sim, 2) ? ATOM_E : ATOM_N, place = choose(sim, 4);

		emit(sim, BYTES(atom, ATOM_E, ADDRESS(16 * place)));
	}

	same = !etm_test_image__init(&images[0], near, sizeof(near)) &&
	       !etm_test_image__init(&images[1], far, sizeof(far)) &&
	       replays(sim, &replayer, find_moving_code, images) && replayer.phrases.stored;
	etm_decoder__exit(&replayer);
	etm_image__exit(&images[0].image);
	etm_image__exit(&images[1].image);
	TEST_ASSERT_VAL("the same path", same);
	return TEST_OK;
}

static bool find_fixed_code(void *data, const struct etm_context *context __maybe_unused,
			    u64 address __maybe_unused, size_t pos __maybe_unused,
			    struct etm_region *region)
{
	*region = (struct etm_region){ CODE_START, data, SIZE_MAX };
	return true;
}

/* Random atoms, in a ring of branches that each skip the next, seldom make a phrase twice. */
static int test__many_phrases(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	struct simulation *sim = &simulation;
	struct etm_decoder replayer = {};
	struct etm_test_image ring;
	bool same;

	for (int i = 0; i < NR_INSNS; i++)
		sim->code[i] = i < NR_INSNS - 2 ? B_NE(2) : B(1 - i);
	sim->seed = 1;
	sim->size = 0;
	emit(sim, BYTES(SYNC, TRACE_ON, USER(1)));
	for (int at = 1; sim->size < 200000;) {
		u8 atoms = 0;

		for (int i = 0; i < 3; i++) {
			bool wraps = at >= NR_INSNS - 2, taken = wraps || choose(sim, 2);

			atoms |= taken << i;
			at = wraps ? 1 : at + 1 + taken;
		}
		emit(sim, BYTES(THREE_ATOMS(atoms)));
	}

	same = !etm_test_image__init(&ring, sim->code, sizeof(sim->code)) &&
	       replays(sim, &replayer, find_fixed_code, &ring.image) && !replayer.phrases.free;
	etm_decoder__exit(&replayer);
	etm_image__exit(&ring.image);
	TEST_ASSERT_VAL("the same path, with a table that fills", same);
	return TEST_OK;
}

#define NR_UNITS	3
#define NR_FRAMES	1024

struct sink {
	u64 seed;
	u8 frames[NR_FRAMES][ETM_FRAME_SIZE];
	u8 sent[NR_UNITS + 1][NR_FRAMES * ETM_FRAME_SIZE];	/* by ID */
	size_t nr_sent[NR_UNITS + 1];
	struct etm_unframer unframer;
};

static u8 send_byte(struct sink *sink, u8 id)
{
	u8 byte = 1 + etm_test__random(&sink->seed, 255);

	sink->sent[id][sink->nr_sent[id]++] = byte;
	return byte;
}

/* Returns the ID in force after the frame. */
static u8 write_frame(struct sink *sink, u8 *frame, u8 id)
{
	for (int slot = 0; slot < 8; slot++) {
		u8 byte_id = id, bit;

		if (etm_test__random(&sink->seed, 6)) {
			frame[2 * slot] = send_byte(sink, id);
			bit = frame[2 * slot] & 1;
			frame[2 * slot] -= bit;
		} else {
			id = etm_test__random(&sink->seed, NR_UNITS + 1);
			frame[2 * slot] = id << 1 | 1;
			bit = slot < 7 && etm_test__random(&sink->seed, 2);
			byte_id = bit ? byte_id : id;
		}
		frame[ETM_FRAME_SIZE - 1] |= bit << slot;
		if (slot < 7)
			frame[2 * slot + 1] = send_byte(sink, byte_id);
	}
	return id;
}

static bool unframes_in_pieces(struct sink *sink)
{
	struct etm_unframer *unframer = &sink->unframer;
	size_t received[NR_UNITS + 1] = {};

	for (size_t at = 0, nr; at < NR_FRAMES; at += nr) {
		size_t size;

		nr = 1 + etm_test__random(&sink->seed, min_t(size_t, (NR_FRAMES - at), 256));
		size = nr * ETM_FRAME_SIZE;
		if (etm_unframer__run(unframer, sink->frames[at], &size))
			return false;

		for (int id = 1; id <= NR_UNITS; id++) {
			if (memcmp(unframer->bytes[id], sink->sent[id] + received[id],
				   unframer->size[id]))
				return false;
			received[id] += unframer->size[id];
		}
	}
	return !memcmp(received + 1, sink->nr_sent + 1, NR_UNITS * sizeof(*received));
}

static int test__any_split(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	static struct sink sink;

	for (u64 seed = 0; seed < NR_SEEDS; seed++) {
		u8 id = ETM_ID_NONE;

		pr_debug("seed %d\n", (int)seed);
		memset(&sink, 0, sizeof(sink));
		sink.seed = seed;
		for (size_t i = 0; i < NR_FRAMES; i++)
			id = write_frame(&sink, sink.frames[i], id);
		TEST_ASSERT_VAL("each unit's bytes", unframes_in_pieces(&sink));
	}
	return TEST_OK;
}

static struct test_case tests__etm_properties[] = {
	TEST_CASE("Sync points anywhere, with either back end", any_sync_points),
	TEST_CASE("Speculation to any depth", any_depth),
	TEST_CASE("Starting anywhere", any_start),
	TEST_CASE("Skipping to the tail of each run", any_tail),
	TEST_CASE("Skipping too far", sparse_tail),
	TEST_CASE("Skipping again after a timestamp", same_skips),
	TEST_CASE("Phrases of code that moves", moving_phrases),
	TEST_CASE("More phrases than are kept", many_phrases),
	TEST_CASE("Frames in any pieces", any_split),
	{ .name = NULL, }
};

struct test_suite suite__etm_properties = {
	.desc = "CoreSight decoder properties",
	.test_cases = tests__etm_properties,
};
