// SPDX-License-Identifier: GPL-2.0
#include "qemu/osdep.h"
#include "formatter.h"
#include "settings.h"

#define FLAGS		(FRAME_SIZE - 1)
#define NULL_TRACE_ID	0

static void append(struct formatter *f, uint8_t byte, bool flag)
{
	f->frame[FLAGS] |= flag << f->used / 2;
	f->frame[f->used++] = byte;
	if (f->used < FLAGS)
		return;

	f->emit(f);
	f->frame[FLAGS] = 0;
	f->used = 0;
}

static void append_data(struct formatter *f, uint8_t byte)
{
	if (f->used % 2)
		append(f, byte, false);
	else
		append(f, byte & ~1, byte & 1);
}

static void append_id(struct formatter *f, uint8_t trace_id)
{
	f->trace_id = trace_id;
	f->bytes_since_id = 0;

	if (f->used % 2) {
		/* The ID takes the place of the last data byte, which moves behind it. */
		int last = --f->used;
		uint8_t byte = f->frame[last] | (f->frame[FLAGS] >> last / 2 & 1);

		append(f, trace_id << 1 | 1, true);
		append_data(f, byte);
	} else {
		append(f, trace_id << 1 | 1, false);
	}
}

void formatter_put(struct formatter *f, uint8_t trace_id, uint8_t byte)
{
	/* The repeats let a decoder start in a buffer that has wrapped. */
	if (trace_id != f->trace_id || f->bytes_since_id >= settings.id_gap)
		append_id(f, trace_id);
	append_data(f, byte);
	f->bytes_since_id++;
}

void formatter_flush(struct formatter *f)
{
	if (f->used)
		append_id(f, NULL_TRACE_ID);
	while (f->used)
		append_data(f, 0);
	f->trace_id = NULL_TRACE_ID;
}
