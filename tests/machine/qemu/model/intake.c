// SPDX-License-Identifier: GPL-2.0
#include "qemu/osdep.h"
#include "intake.h"
#include "output.h"
#include "settings.h"

static struct output out;

void intake_init(struct intake *intake, uint32_t sink)
{
	*intake = (struct intake) { .haul.sink = sink, .bytes = g_byte_array_new() };
	output_open(&out, settings.intake);
}

void intake_add(struct intake *intake, const uint8_t *bytes, size_t size)
{
	intake->haul.size += size;
	if (out.file)
		g_byte_array_append(intake->bytes, bytes, size);
}

void intake_stop(struct intake *intake)
{
	if (out.file && intake->haul.size) {
		output_write(&out, &intake->haul, sizeof(intake->haul));
		output_write(&out, intake->bytes->data, intake->bytes->len);
	}
	g_byte_array_set_size(intake->bytes, 0);
	intake->haul.start += intake->haul.size;
	intake->haul.size = 0;
	intake->haul.filled = false;
}
