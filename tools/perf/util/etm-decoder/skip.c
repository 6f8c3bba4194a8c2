// SPDX-License-Identifier: GPL-2.0
/*
 * Skipping to the tail of a run. A sample wants the few branches before its exception, and
 * a chunk has thousands. Each address in the trace is a place where a walk can start, and to
 * find those takes no code. So the packets are read up to the first that may end the run,
 * and the walk goes on from an address shortly before.
 *
 *	run starts                           lands here            exception
 *	|. . . . . . . . . skipped . . . . . . |----- walked -----|
 *
 * Only the code tells how many branches were taken, so that distance is a guess, which the
 * flow checks as the run ends. The kernel's code is not skipped: ERET ends a run, and its
 * target may look like any other.
 */
#include "flow.h"

/* Most packets of atoms hold more than one taken branch. */
#define PACKETS_PER_BRANCH	2

/* Even for a short tail, enough is walked to show up trace or code that is wrong. */
#define MIN_PACKETS		128

/* So many landings are remembered, over a third more than the distance. */
#define NR_LANDINGS		4

struct landing {
	const u8 *pos;
	u64 address[3];
	u64 timestamp;
	size_t nr_stamps;
	size_t packets;
};

static void land(struct etm_flow *flow, const struct landing *landing)
{
	struct etm_parser *parser = &flow->parser;

	parser->pos = landing->pos;
	memcpy(parser->address, landing->address, sizeof(parser->address));
	parser->timestamp = landing->timestamp;
	flow->pc = landing->address[0];
	flow->skipped = true;
	flow->landed = flow->path->branches.nr;
	etm_flow__verify(flow);
}

const u8 *etm_flow__skip(struct etm_flow *flow)
{
	size_t distance = max_t(size_t, flow->tail * PACKETS_PER_BRANCH, MIN_PACKETS);
	size_t step = distance / (NR_LANDINGS - 1) + 1, next = step, packets = 0, nr = 0;
	struct etm_path *path = flow->path;
	struct etm_parser ahead = flow->parser;
	struct landing landings[NR_LANDINGS];
	size_t nr_stamps = path->stamps.nr;

	/* With its share of addresses, a packet of atoms takes two bytes or more. */
	if ((size_t)(ahead.end - ahead.pos) < 2 * (distance + step))
		return ahead.end;

	/* All that is skipped counts as one instruction, which comes before its timestamps. */
	while (ahead.end - ahead.pos >= 2 * ETM_PARSER_MARGIN) {
		packets += etm_parser__pass_atoms(&ahead);
		if (etm_parser__plain_address(&ahead)) {
			if (packets < next)
				continue;
			next = packets + step;
			landings[nr++ % NR_LANDINGS] = (struct landing){
				ahead.pos, { ahead.address[0], ahead.address[1], ahead.address[2] },
				ahead.timestamp, path->stamps.nr, packets,
			};
		} else if (etm_parser__plain_timestamp(&ahead)) {
			if (etm_array__add(&path->stamps,
					   (struct etm_stamp){ ahead.timestamp, flow->insns + 1 }))
				etm_flow__no_memory(flow);
		} else if (*ahead.pos < ETM_HEADER_FIRST_ATOM) {
			break;
		}
	}

	for (size_t i = nr; i-- && nr - i <= NR_LANDINGS;) {
		const struct landing *landing = &landings[i % NR_LANDINGS];

		if (packets - landing->packets >= distance) {
			nr_stamps = landing->nr_stamps;
			flow->insns++;
			land(flow, landing);
			break;
		}
	}
	path->stamps.nr = nr_stamps;
	return ahead.pos;
}
