// SPDX-License-Identifier: GPL-2.0
#include "options.h"
#include "sink.h"
#include "tracer.h"
#include "truth.h"

/* timestamp=1 asks for one each cycle, but they come no faster than atom packets. */
#define MIN_TIMESTAMP_GAP	16
#define WILD_TIMESTAMP		BIT(50)

static const struct unit units[] = {
	[UNIT_ETE] = {
		0x2801cea1, 0x4100fff0, 0xc0001088, 0x47705a13, .kernel_level = 2,
		.id_in_vmid = true, .traces_waits = true,
	},
	[UNIT_JUNO] = {
		0x28000ea1, 0x4100f403, 0x00000488, .kernel_level = 1,
		.omits_same_id = true, .vector_on_exit = true, .exception_as_target = true,
	},
	[UNIT_VHE] = {
		0x28000ea1, 0x4100f423, 0x20001088, .kernel_level = 2,
		.separate_context = true, .context_on_exit = true, .late_timestamps = true,
		.trace_on_at_sync = true,
	},
};

const struct unit *tracer__unit(void)
{
	return &units[opt.unit];
}

void tracer__drain(struct tracer *t)
{
	struct bytes *out = &t->encoder.out;

	sink__write(t->sink, t->trace_id, out->at, out->nr);
	t->bytes_sent += out->nr;
	out->nr = 0;
}

static void send_target(struct tracer *t)
{
	if (t->unsent_target)
		packet__address(&t->encoder, t->unsent_target);
	t->unsent_target = 0;
}

static void send_timestamp(struct tracer *t, u64 value)
{
	int cycles = MIN(tracer__cycles(t) - t->last_cycle_count, MAX_CYCLE_COUNT);

	if (++t->nr_timestamps == opt.wild_timestamp)
		value += WILD_TIMESTAMP;
	packet__timestamp(&t->encoder, value, opt.cycle_counts ? cycles : -1);
}

/* Sends whatever was being held back. */
static void settle(struct tracer *t)
{
	send_target(t);
	if (t->marked)
		send_timestamp(t, t->marked_timestamp);
	t->marked = false;
}

static void stamp(struct tracer *t)
{
	u64 now = clock__ticks(&t->sink->clock, *t->clock);

	settle(t);
	if (opt.timestamp_markers) {
		packet__timestamp_marker(&t->encoder);
		t->marked_timestamp = now;
		t->marked = true;
	} else {
		send_timestamp(t, now);
	}
	t->next_timestamp = opt.timestamp == TIMESTAMP_AT_SYNC_ONLY ? NEVER :
			    *t->clock + MAX(BIT(opt.timestamp - 1), MIN_TIMESTAMP_GAP);
}

static void request_timestamp(struct tracer *t, bool at_sync)
{
	if (!opt.timestamp || (opt.timestamp == TIMESTAMP_AT_SYNC_ONLY && !at_sync))
		return;
	if (tracer__unit()->late_timestamps)
		t->next_timestamp = 0;
	else
		stamp(t);
}

static struct context context_at(struct tracer *t, u64 address)
{
	const struct unit *unit = tracer__unit();
	bool with_id = t->with_ids && !(unit->omits_same_id && t->id_sent);

	t->id_sent = true;
	return (struct context){
		.level = is_kernel_address(address) ? unit->kernel_level : 0,
		.has_vmid = with_id && unit->id_in_vmid,
		.has_cid = with_id && !unit->id_in_vmid,
		.id = t->tid,
	};
}

static void send_location(struct tracer *t, u64 address)
{
	if (tracer__unit()->separate_context) {
		packet__context(&t->encoder, context_at(t, address));
		packet__address(&t->encoder, address);
	} else {
		packet__address_context(&t->encoder, address, context_at(t, address));
	}
	t->known_address = address;
}

static void start_sync(struct tracer *t)
{
	settle(t);
	packet__flush_atoms(&t->encoder);
	tracer__drain(t);
	t->sync = truth__new_sync(t->cpu);
	sink__mark_sync(t->sink, t->sync);
	packet__sync(&t->encoder, opt.cycle_counts ? opt.cycle_threshold : 0);
	t->next_sync = t->bytes_sent + opt.sync_period;
	t->needs_sync = false;
	t->id_sent = false;
}

static void finish_sync(struct tracer *t, u64 address)
{
	if (tracer__unit()->trace_on_at_sync)
		packet__trace_on(&t->encoder);
	send_location(t, address);
	t->nr_returns = 0;
	request_timestamp(t, true);
}

void tracer__begin(struct tracer *t, u64 address)
{
	bool with_sync = t->needs_sync;

	if (with_sync)
		start_sync(t);
	settle(t);
	packet__trace_on(&t->encoder);
	send_location(t, address);
	t->nr_returns = 0;
	t->on = true;
	t->counting = false;
	request_timestamp(t, with_sync);
}

/* Whether the decoder will find @next on its own copy of the return stack. */
static bool predict_return(struct tracer *t, const struct block *block, u64 next)
{
	if (flow__is_call(block->flow)) {
		if (t->nr_returns == RETURN_STACK_DEPTH)
			memmove(t->returns, t->returns + 1, --t->nr_returns * sizeof(u64));
		t->returns[t->nr_returns++] = block__end(block);
	} else if (block->flow == FLOW_RET && t->nr_returns &&
		   t->returns[t->nr_returns - 1] == next) {
		t->nr_returns--;
		return true;
	}
	return false;
}

static void exception_return(struct tracer *t, u64 next)
{
	if (!tracer__unit()->devarch)
		packet__exception_return(&t->encoder);
	if (is_kernel_address(next))
		packet__address(&t->encoder, next);
	else if (opt.trace & LEVEL_USER)
		send_location(t, next);
	else
		t->on = false;
	request_timestamp(t, false);
}

/* An atom or exception has been sent, and the code up to @end has run. */
static void count_cycles(struct tracer *t, u64 end)
{
	u64 cycles = tracer__cycles(t) - t->last_cycle_count;

	t->uncounted += (end - t->known_address) / INSN_SIZE;
	if (!opt.cycle_counts || cycles < opt.cycle_threshold)
		return;

	if (cycles > MAX_CYCLE_COUNT) {
		packet__unknown_cycle_count(&t->encoder);
	} else {
		packet__cycle_count(&t->encoder, cycles - opt.cycle_threshold);
		if (t->counting)
			truth__count(t->tid, t->cpu, end, t->uncounted, cycles);
	}
	t->last_cycle_count = tracer__cycles(t);
	t->uncounted = 0;
	t->counting = true;
}

void tracer__block(struct tracer *t, const struct block *block, u64 next)
{
	bool indirect = flow__is_indirect(block->flow), taken = block__taken(block, next);
	bool sync_due = t->bytes_sent + t->encoder.out.nr >= t->next_sync;
	/* Not with the return stack: Trace Info empties it, and the atom may start from its top. */
	bool atom_in_sync = sync_due && !indirect && !opt.branch_broadcast && !opt.return_stack &&
			    !tracer__unit()->trace_on_at_sync && one_in(4);

	if (block->flow == FLOW_PLAIN || block->flow == FLOW_SVC ||
	    (block->flow == FLOW_WAIT && !tracer__unit()->traces_waits))
		return;

	send_target(t);
	if (atom_in_sync)
		start_sync(t);
	packet__atom(&t->encoder, taken || block->flow != FLOW_COND);
	count_cycles(t, block__end(block));
	t->known_address = next;
	if (block->flow == FLOW_ERET) {
		exception_return(t, next);
		return;
	}

	if (opt.return_stack && predict_return(t, block, next))
		sync_due = false;
	else if (indirect || (taken && opt.branch_broadcast))
		t->unsent_target = next;

	if (sync_due) {
		/* The sync point's address can stand in for the branch's target. */
		if (one_in(2))
			t->unsent_target = 0;
		if (!atom_in_sync)
			start_sync(t);
		finish_sync(t, next);
	} else if (opt.timestamp && *t->clock >= t->next_timestamp) {
		stamp(t);
	} else if (t->marked && one_in(3)) {
		settle(t);
	}
}

void tracer__exception(struct tracer *t, enum exception type, u64 address, u64 vector)
{
	const struct unit *unit = tracer__unit();
	/* OpenCSD would pop its return stack for the branch, and so could not judge the trace. */
	bool is_target = unit->exception_as_target && t->unsent_target == address &&
			 !opt.return_stack;

	if (is_target)
		t->unsent_target = 0;
	settle(t);
	packet__exception(&t->encoder, type, address, is_target);
	count_cycles(t, address);
	t->on = opt.trace & LEVEL_KERNEL;
	t->known_address = vector;

	if (is_kernel_address(address))
		packet__address(&t->encoder, vector);
	else if (t->on || unit->vector_on_exit)
		send_location(t, vector);
	else if (unit->context_on_exit)
		packet__context(&t->encoder, context_at(t, vector));
	request_timestamp(t, false);
}

void tracer__set_context(struct tracer *t, u32 tid, u64 address)
{
	t->counting &= tid == t->tid;
	t->tid = tid;
	t->id_sent = false;
	if (t->on && t->with_ids) {
		settle(t);
		send_location(t, address);
	}
}

void tracer__end(struct tracer *t)
{
	settle(t);
	packet__flush_atoms(&t->encoder);
	t->on = false;
}

void tracer__disable(struct tracer *t)
{
	tracer__end(t);
	tracer__drain(t);
	t->needs_sync = true;
}

void tracer__sink_stopped(struct tracer *t)
{
	settle(t);
	packet__flush_atoms(&t->encoder);
	tracer__drain(t);
	sink__stop(t->sink);
	t->sync = truth__new_sync(t->cpu);
	truth__lose_sync(t->sync);
}

void tracer__overflow(struct tracer *t)
{
	tracer__end(t);
	packet__overflow(&t->encoder);
	t->needs_sync = true;
}
