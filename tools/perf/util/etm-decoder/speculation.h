/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A unit that speculates sends atoms and exceptions before it knows that they
 * count, and later commits, cancels or reverses them. This rewrites its chunk as
 * a unit that does not speculate would have sent it, so that no back end need know.
 */
#ifndef __PERF_ETM_SPECULATION_H
#define __PERF_ETM_SPECULATION_H

#include "array.h"
#include "unit.h"

struct etm_chunk;

/* A packet in the rewritten bytes that may yet be taken back. */
struct etm_element {
	u32 at;
	u8 size;
	u8 type;	/* an enum etm_packet_type */
	bool has_room;	/* its last bytes are for a cycle count */
};

/**
 * struct etm_resolver - the memory for a rewritten chunk. A zeroed one is ready.
 * @unit: the chunk's, less its speculation.
 * @bytes: the chunk's.
 * @elements: in order of age.
 */
struct etm_resolver {
	struct etm_unit unit;
	DECLARE_ETM_ARRAY(bytes, u8);
	DECLARE_ETM_ARRAY(elements, struct etm_element);
};

/*
 * Rewrite @chunk, which then borrows from @resolver. What is never committed
 * becomes a gap after it. Returns 0 or -ENOMEM.
 */
int etm_resolver__run(struct etm_resolver *resolver, struct etm_chunk *chunk);
void etm_resolver__exit(struct etm_resolver *resolver);

#endif /* __PERF_ETM_SPECULATION_H */
