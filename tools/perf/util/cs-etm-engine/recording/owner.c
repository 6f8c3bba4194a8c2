// SPDX-License-Identifier: GPL-2.0
#include "owner.h"
#include "schedule.h"

/* Returns false unless @sign is a timestamp that can be believed. */
static bool date_sign(const struct cs_owner_scan *state, const struct cs_recording *rec,
		      const struct cs_chunk *chunk, const struct etm_sign *sign,
		      struct cs_span *time)
{
	if (sign->type != ETM_SIGN_TIMESTAMP || !cs_clock__is_perfs(&rec->clock))
		return false;

	*time = cs_clock__date(&rec->clock, chunk, sign->ticks);
	return time->from >= state->floor && time->from <= chunk->ceiling;
}

static void find_ceiling(struct cs_owner_scan *state, const struct cs_recording *rec,
			 const struct cs_chunk *chunk)
{
	struct etm_scan ahead = state->scan;
	struct etm_sign sign;
	struct cs_span time;

	state->ceiling = chunk->ceiling;
	state->ceiling_at = SIZE_MAX;
	while (etm_scan__next(&ahead, &sign)) {
		if (date_sign(state, rec, chunk, &sign, &time)) {
			state->ceiling = time.to;
			state->ceiling_at = sign.pos;
			return;
		}
	}
}

/* User code resumes with a Trace On or, if the kernel is traced too, a context. */
static void next_stretch(struct cs_owner_scan *state, const struct cs_recording *rec,
			 const struct cs_chunk *chunk)
{
	struct etm_sign sign;
	struct cs_span time;
	bool stamped = false;

	state->from = state->to;
	state->to = SIZE_MAX;
	while (etm_scan__next(&state->scan, &sign)) {
		if (sign.type == ETM_SIGN_TRACE_ON || sign.type == ETM_SIGN_CONTEXT) {
			state->to = sign.pos;
			break;
		}
		if (date_sign(state, rec, chunk, &sign, &time)) {
			state->when = stamped ? state->when : time;
			state->floor = time.from;
			stamped = true;
		}
	}
	if (stamped)
		return;

	if (state->ceiling_at <= state->to)
		find_ceiling(state, rec, chunk);
	state->when = (struct cs_span){ state->floor, state->ceiling };
}

struct cs_owner cs_owner__find(struct cs_owner_scan *state, const struct cs_recording *rec,
			       const struct cs_cpu *cpu, const struct cs_chunk *chunk,
			       const struct etm_chunk *trace, const struct etm_context *context,
			       size_t pos)
{
	pid_t tid = cs_schedule__tid(rec, cpu, chunk, context, cs_chunk__when(chunk), false);

	if (tid != -1 || context->el)
		return (struct cs_owner){ tid, tid, SIZE_MAX };

	if (!state->to || pos < state->from) {
		*state = (struct cs_owner_scan){ .floor = chunk->floor };
		etm_scan__init(&state->scan, trace->unit, trace->bytes,
			       trace->size + trace->next_size);
	}
	while (pos >= state->to)
		next_stretch(state, rec, chunk);

	return (struct cs_owner){
		.tid = cs_schedule__tid(rec, cpu, chunk, context, state->when, false),
		.sibling = cs_schedule__tid(rec, cpu, chunk, context, state->when, true),
		.until = state->to,
	};
}
