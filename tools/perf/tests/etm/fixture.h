/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the decoder's tests share: units, ways to spell code and packets, and a way
 * to decode a whole stream against one piece of code.
 */
#ifndef __PERF_TESTS_ETM_FIXTURE_H
#define __PERF_TESTS_ETM_FIXTURE_H

#include <linux/kernel.h>

#include "util/etm-decoder/decoder.h"

#define LIST(...)	__VA_ARGS__
#define ARRAY(...)	((const u8[]){ __VA_ARGS__ })

/* Two arguments: the bytes, and how many. */
#define BYTES(...)	LIST(ARRAY(__VA_ARGS__), sizeof(ARRAY(__VA_ARGS__)))

/* Instructions. Offsets are in instructions. */
#define NOP		0xd503201f
#define ISB		0xd5033fdf
#define WFE		0xd503205f
#define SVC		0xd4000001
#define RET		0xd65f03c0
#define ERET		0xd69f03e0
#define BR_X1		0xd61f0020
#define BLR_X1		0xd63f0020
#define B(offset)	(0x14000000 | ((offset) & 0x3ffffff))
#define BL(offset)	(0x94000000 | ((offset) & 0x3ffffff))
#define B_NE(offset)	(0x54000001 | ((offset) & 0x7ffff) << 5)

/* Where the code is. Packets name instruction @n of it, below 128. */
#define CODE_START	0x400000

#define SYNC		LIST(0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0x80, 0x01, 0x00)
#define TRACE_ON	0x04
#define OVERFLOW	LIST(0x00, 0x05)
#define MARKER		0x88
#define ATOM_E		0xf7
#define ATOM_N		0xf6
#define THREE_ATOMS(bits) (0xf8 | (bits))
#define STAMP(time)	LIST(0x02, time)
#define ADDRESS(n)	LIST(0x95, n)
#define ANCHOR(n, info)	LIST(0x85, n, 0x00, 0x40, 0, 0, 0, 0, 0, info, 7, 0, 0, 0)
#define USER(n)		ANCHOR(n, 0xb0)
#define KERNEL(n)	ANCHOR(n, 0xb1)
#define COMMIT(nr)	LIST(0x2d, nr)
#define CANCEL(nr)	LIST(0x2e, nr)
#define MISPREDICT	0x30
#define SYNC_IN_FLIGHT(nr) LIST(0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0x80, 0x01, 0x04, nr)
#define IRQ(n)		LIST(0x06, 0x1d, ADDRESS(n))
#define IRQ_AT_TARGET(n) LIST(0x06, 0x5c, ADDRESS(n))
#define SYSCALL(n)	LIST(0x06, 0x05, ADDRESS(n))

extern const struct etm_unit etm_test_ete, etm_test_v4;

typedef void (*etm_test_path_fn)(void *data, const struct etm_path *path);

struct etm_test_trace {
	const struct etm_unit *unit;
	const void *code;
	size_t code_size;
	const u8 *bytes;
	size_t size;
};

struct etm_test_image {
	struct etm_image image;
	const u8 *code;
};

/* Returns as etm_image__init(). */
int etm_test_image__init(struct etm_test_image *image, const void *code, size_t size);

/* Whether @chunk gives the @expected path as @decoder learns its phrases, and once it has. */
bool etm_test__replays(struct etm_decoder *decoder, struct etm_chunk chunk,
		       const struct etm_path *expected);

/*
 * Decode each chunk by itself, and call @fn with its path. Returns 0, -ENOMEM, or -EBADMSG
 * if the native back end makes another path of it with phrases.
 */
int etm_test__decode(const struct etm_test_trace *trace, bool opencsd, etm_test_path_fn fn,
		     void *data);

/* Likewise with the native back end, for the last @tail branches of each run. */
int etm_test__decode_tails(const struct etm_test_trace *trace, size_t tail, etm_test_path_fn fn,
			   void *data);

/* The same series for the same seed, on any machine. */
u32 etm_test__random(u64 *seed, u32 below);

#endif /* __PERF_TESTS_ETM_FIXTURE_H */
