// SPDX-License-Identifier: GPL-2.0
#include <getopt.h>
#include "options.h"

#define MAX_CPUS_PER_SINK 32

struct options opt;

struct spec {
	const char *name;
	/* NULL for a switch. "a|b" lists choices, which count up from @first. */
	const char *argument;
	const char *help;
	u64 *number, preset, first;
	const char **text;
	double *real;
};

#define SWITCH(name, field, help)		{ name, NULL, help, &opt.field }
#define NUMBER(name, field, preset, help)	{ name, "N", help, &opt.field, preset }
#define CHOICE(name, field, list, first, help)	{ name, list, help, &opt.field, first, first }
#define REAL(name, field, help)			{ name, "X", help, .real = &opt.field }
#define TEXT(name, field, argument, help)	{ name, argument, help, .text = &opt.field }

static const struct spec specs[] = {
	TEXT("output", output, "NAME", "write NAME.data, and its truth beside it"),
	TEXT("symfs", symfs, "DIR", "the folder that holds vmlinux and its module"),
	SWITCH("path", path, "also write every traced branch to NAME.path"),
	NUMBER("depth", depth, 64, "branches for each sample in NAME.truth"),
	NUMBER("seed", seed, 1, "of every random choice"),
	NUMBER("instructions", instructions, 0, "repeat the programs for N user instructions"),
	NUMBER("trace-bytes", trace_bytes, 0, "repeat them for N bytes of trace"),
	NUMBER("samples", samples, 0, "repeat them for N samples"),

	NUMBER("cpus", cpus, 2, "CPUs"),
	NUMBER("cpu-stride", cpu_stride, 1, "number the CPUs 0, N, 2N..."),
	NUMBER("threads", threads, 1, "threads in each process named"),
	NUMBER("forks", forks, 0, "children of each process named"),
	TEXT("exec", exec, "PROGRAM", "the children, or with none the processes, exec this"),
	NUMBER("tick", tick, 15000, "instructions between timer interrupts"),
	NUMBER("signals", signals, 0, "deliver a signal after one kernel entry in N"),
	NUMBER("blocking", blocking, 10, "percent of system calls that sleep"),
	CHOICE("container", container, "none|all|children", 0, "who is in a PID namespace"),

	CHOICE("unit", unit, "ete|juno|vhe", 0, "ETE, or the habits of one of two ETMv4 cores"),
	CHOICE("sink", sink, "raw|formatted|shared", 0, "TRBE (ETE only), an ETR each, or one"),
	NUMBER("cpus-per-sink", cpus_per_sink, MAX_CPUS_PER_SINK, "CPUs that share a sink"),
	CHOICE("wake-ups", wake_ups, "collide|clean", 0, "clean: a full sink loses nothing"),
	CHOICE("trace", trace, "u|k|uk", LEVEL_USER, "what is traced"),
	NUMBER("timestamp", timestamp, 12, "as cs_etm's: 0 none, 1 a flood, 15 at syncs only"),
	NUMBER("sync-period", sync_period, 4096, "bytes between sync points"),
	SWITCH("return-stack", return_stack, "omit the targets of predicted returns"),
	SWITCH("branch-broadcast", branch_broadcast, "give the targets of direct branches"),
	SWITCH("cycle-counts", cycle_counts, "add cycle counts"),
	NUMBER("cycle-threshold", cycle_threshold, 256, "the least count that is sent"),
	SWITCH("timestamp-markers", timestamp_markers, "mark where each timestamp applies (ETE)"),
	SWITCH("no-context-ids", no_context_ids, "the trace names no threads"),

	NUMBER("clock-ns", clock_ns, 1, "nanoseconds in a tick of the CPUs' counter"),
	SWITCH("physical-time", physical_time, "timestamps are not known to be virtual"),
	REAL("clock-offset", clock_offset, "timestamps are X nanoseconds ahead"),
	NUMBER("offset-sink", offset_sink, 0, "only those in the Nth sink are"),
	REAL("clock-rate", clock_rate, "the trace's own counter: X ticks a nanosecond"),
	NUMBER("clock-origin", clock_origin, 0, "its value when recording starts"),
	REAL("clock-drift", clock_drift, "its rate grows by X millionths each millisecond"),
	NUMBER("clock-step", clock_step, 1, "it moves N ticks at a time"),
	NUMBER("clock-bits", clock_bits, 64, "it wraps at 2 to the power of N"),
	SWITCH("clock-per-sink", clock_per_sink, "each further sink has another rate and origin"),
	SWITCH("clock-stopped", clock_stopped, "every timestamp is 0"),
	CHOICE("sample-clock", sample_clock, "perf|monotonic|realtime", 0, "as perf record -k"),

	CHOICE("mode", mode, "per-cpu|per-thread|system-wide", 0, "as perf record's"),
	NUMBER("traced-cpus", traced_cpus, 0, "system-wide on the first N CPUs, as with -C"),
	SWITCH("old-record", old_record, "no on and off marks; no side-band where samples are off"),
	CHOICE("switches", switches, "fast|slow", 0, "slow: trace restarts between siblings"),
	NUMBER("toggle-on", toggle_on, 0, "events are enabled for about N nanoseconds..."),
	NUMBER("toggle-off", toggle_off, 0, "...and then disabled for about N"),
	CHOICE("toggle", toggle, "control|delay", 0, "by perf record --control, or by -D"),
	CHOICE("sampled", sampled, "cycles|faults|syscalls|syscall-exits|raw-syscalls|breakpoint", 0,
	       "the sampled event"),
	NUMBER("every", every, 1, "other than cycles, one event in N is sampled"),
	CHOICE("event", event, "u|k|uk", LEVEL_USER, "what the sampled event counts"),
	NUMBER("period", period, 5003, "instructions between samples or faults; 0 for no event"),
	NUMBER("zero-ip", zero_ip, 10, "percent of samples that skid into the kernel"),
	NUMBER("late-irqs", late_irqs, 0, "percent of those that skid on past a switch"),
	SWITCH("at-targets", at_targets, "interrupt only at the first instruction of a block"),
	SWITCH("twin", twin, "a second event takes a sample in the same interrupts"),
	SWITCH("call-chains", call_chains, "samples hold call chains"),
	NUMBER("branch-stack", branch_stack, 0, "samples (with --twin, its) hold N branches"),
	NUMBER("user-stack", user_stack, 0, "samples have room for N bytes of stack..."),
	NUMBER("user-stack-used", user_stack_used, 0, "...and hold N"),
	NUMBER("resume-period", resume_period, 0, "samples pause; a second event resumes"),
	SWITCH("windows", windows, "the pausing event counts from each resume"),
	NUMBER("strobe-on", strobe_on, 0, "the unit traces N instructions at a time..."),
	NUMBER("strobe-off", strobe_off, 0, "...and then skips N"),
	CHOICE("strobe-by", strobe_by, "preset|filter|nothing", 0, "what the file says did that"),
	NUMBER("aux-sample", aux_sample, 0, "keep trace only as N bytes in each sample"),
	NUMBER("snapshot", snapshot, 0, "keep only the last N bytes of each round"),
	NUMBER("aux-size", aux_size, 4 << 20, "bytes in an AUX buffer"),
	NUMBER("round", round, 300000, "nanoseconds between perf's reads of its buffers"),
	CHOICE("build-ids", build_ids, "mmap|header|none", 0, "where build IDs go"),
	CHOICE("trace-ids", trace_ids, "per-sink|global|fixed", 0, "as new to old kernels number"),
	SWITCH("no-sample-cpu", no_sample_cpu, "samples do not name their CPU"),
	SWITCH("no-sample-time", no_sample_time, "no record has a time"),
	SWITCH("no-switch-events", no_switch_events, "no context switch records"),

	NUMBER("overflows", overflows, 0, "instructions between overflows of the unit"),
	NUMBER("truncate", truncate, 0, "every Nth AUX record loses some of its trace"),
	NUMBER("sink-drops", sink_drops, 0, "a shared sink drops one buffer in N, with no flag"),
	NUMBER("sink-repeats", sink_repeats, 0, "it gives one in N again, in place of the next"),
	NUMBER("lost-records", lost_records, 0, "nanoseconds between times that a ring is full"),
	NUMBER("lost-exec", lost_exec, 0, "a ring is full for N nanoseconds from each later exec"),
	NUMBER("wild-timestamp", wild_timestamp, 0, "each CPU's Nth timestamp is far ahead"),
	TEXT("unreadable", unreadable, "PART", "expect no history through files so named"),
	TEXT("anonymous", anonymous, "PART", "the same, and map them as a JIT would"),
};

#define NR_SPECS (sizeof(specs) / sizeof(*specs))

void options__usage(void)
{
	puts("usage: cs-sim capture SYMFS PROGRAM /PATH/IN/SYMFS [ARGUMENT...]\n"
	     "       cs-sim record --symfs DIR --output NAME [OPTION...] PROGRAM...\n\n"
	     "\"capture\" runs an arm64 program under qemu and saves its path as PROGRAM.\n"
	     "\"record\" replays each PROGRAM as a process, and writes what perf would.\n");
	for (const struct spec *s = specs; s < specs + NR_SPECS; s++) {
		int width = printf("  --%s %s", s->name, s->argument ?: "");

		printf("%*s %s", MAX(28 - width, 0), "", s->help);
		printf(s->preset != s->first ? " (%" PRIu64 ")\n" : "\n", s->preset);
	}
}

static u64 parse_choice(const struct spec *s, const char *text)
{
	char *rest = strdup(s->argument);

	for (u64 value = s->first; rest; value++) {
		if (!strcmp(strsep(&rest, "|"), text))
			return value;
	}
	die("--%s takes %s", s->name, s->argument);
}

static double parse_number(const struct spec *s, const char *text)
{
	char *end;
	double value = strtod(text, &end);

	if (end == text || *end || !(value >= (s->real ? -(double)NEVER : 0) && value < NEVER))
		die("--%s takes a number, such as 4096 or 2e6", s->name);
	return value;
}

static void check(void)
{
	if (!opt.output || !opt.symfs)
		die("--output and --symfs are needed");
	if (!opt.cpus || !opt.cpu_stride || !opt.threads || !opt.tick || !opt.clock_ns)
		die("--cpus, --cpu-stride, --threads, --tick and --clock-ns cannot be 0");
	if (opt.timestamp > TIMESTAMP_AT_SYNC_ONLY)
		die("--timestamp is 15 at most");
	if (!opt.cycle_threshold || opt.cycle_threshold > MAX_CYCLE_COUNT)
		die("--cycle-threshold is from 1 to %d", MAX_CYCLE_COUNT);
	if (opt.exec && opt.threads > 1 && !opt.forks)
		die("a process with threads cannot exec; add --forks");
	if (opt.timestamp_markers && opt.unit != UNIT_ETE)
		die("only ETE has timestamp markers");
	if (opt.return_stack && opt.branch_broadcast)
		die("the return stack cannot be used with branch broadcast");
	if (opt.aux_sample && (opt.sink != SINK_RAW || opt.aux_sample % 8 || opt.aux_sample > 61440))
		die("--aux-sample needs a raw sink, and a multiple of 8 up to 61440");
	if (opt.aux_sample && opt.truncate)
		die("the buffer of --aux-sample is circular, and so is never truncated");
	if (opt.user_stack % 8 || opt.user_stack_used > opt.user_stack)
		die("--user-stack takes a multiple of 8, no less than --user-stack-used");
	if (opt.snapshot % 16)
		die("--snapshot takes a multiple of 16");
	if (!opt.strobe_on != !opt.strobe_off)
		die("--strobe-on and --strobe-off go together");
	if (!opt.period && (opt.samples || opt.resume_period || opt.twin))
		die("--samples, --resume-period and --twin need a period");
	if (!opt.cpus_per_sink || opt.cpus_per_sink > MAX_CPUS_PER_SINK)
		die("--cpus-per-sink is from 1 to %d", MAX_CPUS_PER_SINK);
	if (opt.traced_cpus > opt.cpus)
		die("--traced-cpus is no more than --cpus");
	if (!opt.toggle_on != !opt.toggle_off)
		die("--toggle-on and --toggle-off go together");
	if ((opt.sink_drops || opt.sink_repeats) && opt.sink != SINK_SHARED)
		die("--sink-drops and --sink-repeats need a shared sink");
	if (opt.clock_rate < 0 || !opt.clock_step || !opt.clock_bits || opt.clock_bits > 64)
		die("--clock-rate and --clock-step are positive, and --clock-bits from 1 to 64");
	if (opt.sampled != SAMPLED_CYCLES &&
	    (!opt.period || !opt.every || opt.resume_period || opt.twin || opt.event == LEVEL_KERNEL))
		die("--sampled needs a period, and no --resume-period, --twin or --event k");
}

static void add_implied(void)
{
	if (opt.unit != UNIT_ETE && opt.sink == SINK_RAW)
		opt.sink = SINK_FORMATTED;
	if (opt.traced_cpus)
		opt.mode = MODE_SYSTEM_WIDE;
	else
		opt.traced_cpus = opt.cpus;
	if (opt.sampled == SAMPLED_RAW_SYSCALLS)
		opt.event = LEVEL_BOTH;
	if (!opt.clock_rate && (opt.clock_origin || opt.clock_drift || opt.clock_step > 1 ||
				opt.clock_bits < 64 || opt.clock_per_sink))
		opt.clock_rate = 1.0 / opt.clock_ns;
	if (opt.clock_rate || opt.clock_stopped)
		opt.physical_time = true;
}

int options__parse(int argc, char **argv)
{
	struct option longs[NR_SPECS + 1] = {};
	int found, i;

	for (i = 0; i < (int)NR_SPECS; i++) {
		longs[i] = (struct option){ specs[i].name, !!specs[i].argument, &found, i };
		if (specs[i].number)
			*specs[i].number = specs[i].preset;
	}
	while (!(i = getopt_long(argc, argv, "", longs, NULL))) {
		const struct spec *s = &specs[found];

		if (s->text)
			*s->text = optarg;
		else if (s->real)
			*s->real = parse_number(s, optarg);
		else if (!s->argument)
			*s->number = true;
		else if (strchr(s->argument, '|'))
			*s->number = parse_choice(s, optarg);
		else
			*s->number = parse_number(s, optarg);
	}
	if (i != -1)
		exit(1);
	add_implied();
	check();
	return optind;
}
