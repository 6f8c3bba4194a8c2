// SPDX-License-Identifier: GPL-2.0
/*
 * cs-sim: makes the perf.data that an Arm machine with CoreSight would record
 * for a real program, and the answers to check perf against. See machine.h.
 */
#include "datafile.h"
#include "machine.h"

#define FIRST_SINK_ID	0x5e000
#define NR_TRACE_IDS	32

struct machine machine;

static void init_tracer(struct cpu *cpu)
{
	struct tracer *tracer = &cpu->tracer;
	int index = cpu - machine.cpus, seat = index % opt.cpus_per_sink;
	bool shared = opt.sink == SINK_SHARED;

	tracer->cpu = cpu->number;
	tracer->clock = &cpu->clock;
	tracer->needs_sync = true;
	if (shared && seat) {
		tracer->sink = cpu[-1].tracer.sink;
	} else {
		tracer->sink = xzalloc(sizeof(*tracer->sink));
		tracer->sink->id = FIRST_SINK_ID + index;
		tracer->sink->clock = clock__for_sink(index);
	}
	if (opt.trace_ids == TRACE_IDS_FIXED)
		tracer->trace_id = legacy_trace_id(cpu->number);
	else
		tracer->trace_id = 2 + 2 * (opt.trace_ids == TRACE_IDS_GLOBAL ? index % NR_TRACE_IDS :
					    shared ? seat : 0);
}

static void init_cpus(void)
{
	machine.cpus = xzalloc(opt.cpus * sizeof(*machine.cpus));
	for_each_cpu(cpu) {
		cpu->number = (cpu - machine.cpus) * opt.cpu_stride;
		cpu->clock = cpu->next_tick = BOOT_TIME_NS;
		cpu->task = cpu->idle = task__new_idle();
		cpu->until_fault = cpu__fault_interval();
		cpu->until_strobe = opt.strobe_on ?: NEVER;
		cpu->until_overflow = random_about(opt.overflows);
		counters__init(&cpu->counters);
		init_tracer(cpu);
	}
	control__init();
	for_each_cpu(cpu) {
		if (opt.mode == MODE_PER_THREAD)
			break;
		/* A CPU with no event has no ring in the file. */
		cpu->ring = cpu->off & OFF_TRACKING ? xzalloc(sizeof(*cpu->ring)) :
						      datafile__new_ring(cpu->number, -1);
		cpu->ring->tracking_only = cpu->off;
	}
}

static const struct program *load_program(const char *name)
{
	struct program *program = program__load(name);

	if (opt.unreadable || opt.anonymous)
		program__mark_unreadable(program, opt.unreadable ?: opt.anonymous);
	return program;
}

static void finish_round(void)
{
	if (opt.snapshot)
		control__snapshot();
	else
		datafile__round();
	machine.draining = opt.sink == SINK_SHARED && opt.mode == MODE_PER_CPU && !opt.snapshot;
}

static bool has_enough(void)
{
	return (opt.instructions && machine.user_instructions >= opt.instructions) ||
	       (opt.trace_bytes && sink__total_bytes() >= opt.trace_bytes) ||
	       (opt.samples && truth__nr_samples() >= opt.samples);
}

static void run(void)
{
	/* The CPUs take turns. Short ones mix their trace finely in a shared sink. */
	u64 turn = opt.sink == SINK_SHARED ? 250 : 2000;
	u64 now = BOOT_TIME_NS, next_round = now + opt.round;

	while (machine.live_tasks) {
		bool any_tracing = false;

		now += turn;
		control__run(now);
		for_each_cpu(cpu) {
			while (cpu->clock < now)
				(cpu->kernel_pc ? cpu__run_kernel : cpu__run_user)(cpu, now);
			tracer__drain(&cpu->tracer);
			driver__watch_sink(cpu);
			any_tracing |= cpu->tracing;
		}
		machine.draining &= any_tracing;
		machine.stopping |= has_enough();
		if (now >= next_round) {
			finish_round();
			next_round = now + opt.round;
		}
	}
	control__stop();
	datafile__round();
}

static void record(int argc, char **argv)
{
	int first = options__parse(argc, argv);
	const struct program *exec = opt.exec ? load_program(opt.exec) : NULL;

	if (first == argc)
		die("name a program that \"capture\" wrote");
	random_seed(opt.seed);
	truth__open();
	if (opt.sampled == SAMPLED_BREAKPOINT)
		machine.breakpoint = probes__pick_breakpoint(program__load(argv[first]));
	events__init(machine.breakpoint);
	init_cpus();
	kernel__load();
	for (int i = first; i < argc; i++)
		task__start_process(load_program(argv[i]), exec);
	kernel__record_mappings(datafile__first_ring());
	datafile__open();

	for_each_cpu(cpu)
		cpu->kernel_pc = kernel__symbol("do_idle");
	control__start();
	run();
	datafile__close();
	truth__close();
}

int main(int argc, char **argv)
{
	if (argc > 4 && !strcmp(argv[1], "capture")) {
		program__save(program__capture(argv[2], argv + 4), argv[3]);
	} else if (argc > 2 && !strcmp(argv[1], "record")) {
		record(argc - 1, argv + 1);
	} else {
		options__usage();
		return argc != 2 || strcmp(argv[1], "--help");
	}
	return 0;
}
