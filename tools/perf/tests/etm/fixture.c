// SPDX-License-Identifier: GPL-2.0
#include "util/etm-decoder/sync.h"
#include "fixture.h"

/* The registers of a Neoverse N2 and of a Cortex-A53, with timestamps and context IDs on. */
const struct etm_unit etm_test_ete = {
	.ete = true, .configr = 0x841, .idr0 = 0x2801cea1, .idr1 = 0x4100fff0, .idr2 = 0xc0001088,
	.devarch = 0x47705a13,
};

const struct etm_unit etm_test_v4 = {
	.configr = 0x841, .idr0 = 0x28000ea1, .idr1 = 0x4100f403, .idr2 = 0x488,
};

static size_t read_code(struct etm_image *image, size_t offset, void *buf, size_t size)
{
	memcpy(buf, container_of(image, struct etm_test_image, image)->code + offset, size);
	return size;
}

int etm_test_image__init(struct etm_test_image *image, const void *code, size_t size)
{
	*image = (struct etm_test_image){ { .read = read_code, .size = size }, code };
	return etm_image__init(&image->image);
}

static bool find_code(void *data, const struct etm_context *context __maybe_unused, u64 address,
		      size_t pos __maybe_unused, struct etm_region *region)
{
	struct etm_image *image = data;

	*region = (struct etm_region){ CODE_START, image, SIZE_MAX };
	return address - CODE_START < image->size;
}

static size_t find_chunk(const struct etm_test_trace *trace, size_t at)
{
	struct etm_head head;

	while (at < trace->size) {
		at += etm_sync__find(trace->bytes + at, trace->size - at);
		if (etm_head__parse(&head, trace->unit, trace->bytes + at, trace->size - at))
			return at;
		at++;
	}
	return trace->size;
}

#define SAME(field)	(a->field == b->field)

static bool same_branch(const struct etm_branch *a, const struct etm_branch *b)
{
	return SAME(from) && SAME(to) && SAME(insns) && SAME(insn) && SAME(size);
}

static bool same_run(const struct etm_run *a, const struct etm_run *b)
{
	return SAME(start) && SAME(end) && SAME(last) && SAME(end_branch) && SAME(end_insn) &&
	       SAME(first_stamp) && SAME(end_stamp) && SAME(exit_stamped) && SAME(how);
}

static bool same_path(const struct etm_path *a, const struct etm_path *b)
{
	bool same = SAME(runs.nr) && SAME(branches.nr) && SAME(stamps.nr) && SAME(counts.nr);

	for (size_t i = 0; same && i < a->runs.nr; i++)
		same = same_run(&a->runs.at[i], &b->runs.at[i]);
	for (size_t i = 0; same && i < a->branches.nr; i++)
		same = same_branch(&a->branches.at[i], &b->branches.at[i]);
	for (size_t i = 0; same && i < a->stamps.nr; i++)
		same = SAME(stamps.at[i].ticks) && SAME(stamps.at[i].insns);
	return same;
}

bool etm_test__replays(struct etm_decoder *decoder, struct etm_chunk chunk,
		       const struct etm_path *expected)
{
	struct etm_path path = {};
	bool same = true;

	for (int i = 0; same && i < 2; i++) {
		struct etm_chunk copy = chunk;

		decoder->phrases.age = ETM_PHRASE_MIN_AGE;
		same = !etm_decoder__decode(decoder, &copy, &path) && same_path(&path, expected);
	}
	etm_path__exit(&path);
	return same;
}

static int decode(const struct etm_test_trace *trace, bool opencsd, size_t tail,
		  etm_test_path_fn fn, void *data)
{
	struct etm_decoder decoder = { .force_opencsd = opencsd }, replayer = {};
	size_t start = find_chunk(trace, 0), end = find_chunk(trace, start + 1);
	struct etm_path path = {};
	struct etm_test_image code;
	int err = etm_test_image__init(&code, trace->code, trace->code_size);

	while (!err && start < trace->size) {
		size_t after = find_chunk(trace, end + 1);
		const struct etm_chunk chunk = {
			.unit = trace->unit,
			.bytes = trace->bytes + start,
			.size = end - start,
			.next_size = min_t(size_t, after - end, etm_lookahead(trace->unit)),
			.tail = tail,
			.find_code = find_code,
			.data = &code.image,
		};
		struct etm_chunk copy = chunk;

		err = etm_decoder__decode(&decoder, &copy, &path);
		if (!err && !opencsd && !etm_test__replays(&replayer, chunk, &path))
			err = -EBADMSG;
		if (!err)
			fn(data, &path);
		start = end;
		end = after;
	}

	etm_path__exit(&path);
	etm_decoder__exit(&decoder);
	etm_decoder__exit(&replayer);
	etm_image__exit(&code.image);
	return err;
}

int etm_test__decode(const struct etm_test_trace *trace, bool opencsd, etm_test_path_fn fn,
		     void *data)
{
	return decode(trace, opencsd, /*tail=*/0, fn, data);
}

int etm_test__decode_tails(const struct etm_test_trace *trace, size_t tail, etm_test_path_fn fn,
			   void *data)
{
	return decode(trace, /*opencsd=*/false, tail, fn, data);
}

u32 etm_test__random(u64 *seed, u32 below)
{
	*seed = *seed * 6364136223846793005ULL + 1442695040888963407ULL;
	return (*seed >> 32) % below;
}
