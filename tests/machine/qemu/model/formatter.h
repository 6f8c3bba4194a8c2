/* SPDX-License-Identifier: GPL-2.0 */
/*
 * CoreSight's formatter: it packs the bytes of several trace units into frames.
 *
 * In a frame, an odd byte is data. An even byte is a new trace ID if its bit 0
 * is set, and else the top of a data byte. The last byte has one more bit for
 * each even byte: the data's bit 0, or that the new ID applies one byte late.
 */
#ifndef MODEL_FORMATTER_H
#define MODEL_FORMATTER_H

#define FRAME_SIZE	16

struct formatter {
	/* The owner sets this, and zeroes the rest. It is called when @frame is full. */
	void (*emit)(struct formatter *f);

	uint8_t frame[FRAME_SIZE];
	int used;
	uint8_t trace_id;
	unsigned int bytes_since_id;
};

void formatter_put(struct formatter *f, uint8_t trace_id, uint8_t byte);
/* Pads a frame that has been begun. The next frame will name its trace ID. */
void formatter_flush(struct formatter *f);

#endif
