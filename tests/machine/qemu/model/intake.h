/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Every byte that a sink wrote to memory. The scorer looks for them in the
 * recording, and so learns what was overwritten or never fetched.
 *
 * A haul is what a sink wrote from a start to the next stop. The file that
 * settings.intake names has a header and the bytes for each, in the order of
 * the stops.
 */
#ifndef MODEL_INTAKE_H
#define MODEL_INTAKE_H

struct haul_header {
	uint32_t sink;
	uint32_t start;		/* how many bytes that sink wrote before */
	uint32_t size;
	uint32_t filled;	/* it stopped for lack of room, while trace kept coming */
};

struct intake {
	struct haul_header haul;
	GByteArray *bytes;
};

void intake_init(struct intake *intake, uint32_t sink);
void intake_add(struct intake *intake, const uint8_t *bytes, size_t size);
void intake_stop(struct intake *intake);

static inline uint32_t intake_position(const struct intake *intake)
{
	return intake->haul.start + intake->haul.size;
}

#endif
