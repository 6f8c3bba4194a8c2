// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>
#include <unistd.h>
#include <internal/lib.h>
#include <linux/kernel.h>
#include <linux/sizes.h>

#include "util/data.h"
#include "util/session.h"
#include "input.h"
#include "recording.h"
#include "workers.h"

#define READ_AHEAD	SZ_16K

/* A read follows on from another if it skips no more than this. */
#define MAX_SKIP	SZ_1K

int cs_trace__read(const struct cs_recording *rec, u64 offset, void *buf, size_t size)
{
	if (preadn(perf_data__fd(rec->session->data), buf, size, offset) == (ssize_t)size)
		return 0;

	if (!cs_job__give_up())
		pr_err(CS_PREFIX "Cannot read the trace at offset %#" PRIx64 " of the file.\n",
		       offset);
	return -EINVAL;
}

/* Read @size bytes, and up to @wanted if the file has them. */
static int fill(struct cs_input_place *place, const struct cs_recording *rec, u64 offset,
		size_t size, size_t wanted)
{
	ssize_t got;

	place->offset = offset;
	place->bytes.nr = 0;
	if (etm_array__reserve(&place->bytes, wanted))
		return -ENOMEM;

	got = pread(perf_data__fd(rec->session->data), place->bytes.at, wanted, offset);
	if (got < (ssize_t)size && cs_trace__read(rec, offset, place->bytes.at, size))
		return -EINVAL;
	place->bytes.nr = max_t(ssize_t, got, size);
	return 0;
}

int cs_input__get(struct cs_input *input, const struct cs_recording *rec, u64 offset, size_t size,
		  const u8 **bytes)
{
	struct cs_input_place *place, *before = NULL;
	int err;

	for (place = input->places; place < input->places + CS_INPUT_PLACES; place++) {
		u64 skip = offset - place->offset;

		if (!place->bytes.nr || skip > place->bytes.nr + MAX_SKIP)
			continue;
		if (skip + size <= place->bytes.nr) {
			*bytes = place->bytes.at + skip;
			return 0;
		}
		before = place;
	}

	/* Long reads share one place, which then stays in the cache. */
	if (size >= READ_AHEAD)
		place = input->places;
	else
		place = before ?: &input->places[input->next++ % CS_INPUT_PLACES];
	err = fill(place, rec, offset, size, before ? max_t(size_t, size, READ_AHEAD) : size);
	*bytes = place->bytes.at;
	return err;
}

void cs_input__exit(struct cs_input *input)
{
	for (size_t i = 0; i < CS_INPUT_PLACES; i++)
		etm_array__free(&input->places[i].bytes);
}
