// SPDX-License-Identifier: GPL-2.0
/*
 * In a frame, odd bytes are data. An even byte is a new ID if its lowest bit is
 * set; otherwise it is data, and its lowest bit is kept in the frame's last
 * byte. For an ID, the bit kept there delays the change by one data byte.
 */
#include <string.h>
#include <linux/bitops.h>
#include <linux/compiler.h>
#include <linux/kernel.h>
#include <linux/unaligned.h>

#include "frame.h"
#include "packet.h"

#define FRAME_PAYLOAD	15
#define EVEN_LOW_BITS	0x0001000100010001ULL
#define BARRIER_HALF	0x7fffffff7fffffffULL

#define ID_FLUSH	0x7b
#define ID_TRIGGER	0x7d

/* Move bits 0 to 3 to the lowest bits of the four even bytes. */
static u64 spread(unsigned int nibble)
{
	return (nibble * 0x0000200040008001ULL) & EVEN_LOW_BITS;
}

/* The reverse. */
static unsigned int gather(u64 half)
{
	return ((half & EVEN_LOW_BITS) * 0x0001000200040008ULL) >> 48;
}

static bool id_is_legal(u8 id)
{
	return id < ETM_ID_RESERVED || id == ID_FLUSH || id == ID_TRIGGER;
}

static bool ids_are_legal(const u8 *frame, unsigned int slots)
{
	for (; slots; slots &= slots - 1) {
		if (!id_is_legal(frame[2 * __ffs(slots)] >> 1))
			return false;
	}
	return true;
}

static u8 *switch_id(struct etm_unframer *unframer, u8 *out, u8 id)
{
	unframer->size[unframer->id] = out - unframer->bytes[unframer->id];
	unframer->id = id;
	return unframer->bytes[id] + unframer->size[id];
}

/* Copies are of whole frames, for speed; only @out's advance is exact. */
static u8 *split_frame(struct etm_unframer *unframer, u8 *out, const u8 *frame,
		       const u8 *data, unsigned int slots)
{
	unsigned int from = 0;

	for (; slots; slots &= slots - 1) {
		unsigned int slot = __ffs(slots), at = 2 * slot;
		unsigned int delay = (frame[FRAME_PAYLOAD] & 0x7f) >> slot & 1;

		memcpy(out, data + from, ETM_FRAME_SIZE);
		out += at - from;
		*out = data[at + 1];
		out = switch_id(unframer, out + delay, frame[at] >> 1);
		from = at + 1 + delay;
	}
	memcpy(out, data + from, ETM_FRAME_SIZE);
	return out + FRAME_PAYLOAD - from;
}

/*
 * A unit can fill a frame with zeros: the top of a low address, and then a sync
 * point. Zeros that end in any other way, or fill two frames, are wiped data.
 */
static void check_blank(struct etm_unframer *unframer, const u8 *out)
{
	struct etm_blank *blank = &unframer->blank;
	const u8 *bytes = unframer->bytes[blank->id];
	size_t size = blank->id == unframer->id ? out - bytes : unframer->size[blank->id];

	while (blank->id && blank->checked < size) {
		u8 byte = bytes[blank->checked++];

		if (byte || ++blank->zeros == 2 * FRAME_PAYLOAD)
			*blank = (struct etm_blank){ .wiped = byte != ETM_SYNC_LAST };
	}
}

static void note_blank(struct etm_unframer *unframer, const u8 *out)
{
	/* Under the null ID, zeros pad. */
	if (unframer->find_wiped && unframer->id != ETM_ID_NONE &&
	    unframer->id < ETM_ID_RESERVED && unframer->id != unframer->blank.id)
		unframer->blank = (struct etm_blank){
			.id = unframer->id,
			.checked = out - unframer->bytes[unframer->id],
		};
}

enum etm_frame_stop etm_unframer__run(struct etm_unframer *unframer, const u8 *frames,
				      size_t *size)
{
	enum etm_frame_stop stop = ETM_FRAMES_DONE;
	u8 *out = unframer->bytes[unframer->id];
	u8 data[2 * ETM_FRAME_SIZE] = {};
	size_t at, end = *size;

	memset(unframer->size, 0, sizeof(unframer->size));
	unframer->blank.checked = 0;
	for (at = 0; at + ETM_FRAME_SIZE <= end; at += ETM_FRAME_SIZE) {
		const u8 *frame = frames + at;
		u64 low = get_unaligned_le64(frame), high = get_unaligned_le64(frame + 8);
		u64 low_bits = spread(frame[FRAME_PAYLOAD] & 0xf);
		u64 high_bits = spread(frame[FRAME_PAYLOAD] >> 4);
		unsigned int slots;

		if (unlikely(unframer->blank.id))
			check_blank(unframer, out);
		if (unlikely(unframer->blank.wiped)) {
			stop = ETM_FRAME_DAMAGED;
			break;
		}

		if (!((low | high) & EVEN_LOW_BITS)) {
			if (unlikely(!(low | high)))
				note_blank(unframer, out);
			put_unaligned_le64(low | low_bits, out);
			put_unaligned_le64(high | high_bits, out + 8);
			out += FRAME_PAYLOAD;
			continue;
		}

		slots = gather(low) | gather(high) << 4;
		if (unlikely(!ids_are_legal(frame, slots))) {
			stop = low == BARRIER_HALF && high == BARRIER_HALF ?
			       ETM_FRAME_BARRIER : ETM_FRAME_DAMAGED;
			break;
		}
		put_unaligned_le64(low | low_bits, data);
		put_unaligned_le64(high | high_bits, data + 8);
		out = split_frame(unframer, out, frame, data, slots);
	}
	check_blank(unframer, out);
	switch_id(unframer, out, unframer->id);

	bitmap_zero(unframer->seen, ETM_NR_IDS);
	for (unsigned int id = ETM_ID_NONE + 1; id < ETM_ID_RESERVED; id++) {
		if (unframer->size[id])
			__set_bit(id, unframer->seen);
	}
	if (stop) {
		etm_unframer__reset(unframer);
		*size = at;
	}
	return stop;
}
