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

struct test_image {
	struct etm_image image;
	const u8 *code;
};

static size_t read_code(struct etm_image *image, size_t offset, void *buf, size_t size)
{
	memcpy(buf, container_of(image, struct test_image, image)->code + offset, size);
	return size;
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

static int decode(const struct etm_test_trace *trace, bool opencsd, size_t tail,
		  etm_test_path_fn fn, void *data)
{
	struct test_image code = { { .read = read_code, .size = trace->code_size }, trace->code };
	struct etm_decoder decoder = { .force_opencsd = opencsd };
	size_t start = find_chunk(trace, 0), end = find_chunk(trace, start + 1);
	struct etm_path path = {};
	int err = etm_image__init(&code.image);

	while (!err && start < trace->size) {
		size_t after = find_chunk(trace, end + 1);

		err = etm_decoder__decode(&decoder, &(struct etm_chunk){
			.unit = trace->unit,
			.bytes = trace->bytes + start,
			.size = end - start,
			.next_size = min_t(size_t, after - end, etm_lookahead(trace->unit)),
			.tail = tail,
			.find_code = find_code,
			.data = &code.image,
		}, &path);
		if (!err)
			fn(data, &path);
		start = end;
		end = after;
	}

	etm_path__exit(&path);
	etm_decoder__exit(&decoder);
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
