// SPDX-License-Identifier: GPL-2.0
/*
 * Threads ran so, a sample was taken then, and it must hold these branches. The
 * paths are written out directly, so no trace and no code is involved.
 */
#include <linux/zalloc.h>

#include "tests/tests.h"
#include "util/branch.h"
#include "util/callchain.h"
#include "util/cs-etm-engine/history/branches.h"
#include "util/cs-etm-engine/history/callchain.h"
#include "util/cs-etm-engine/history/place.h"
#include "util/cs-etm-engine/load/sideband.h"
#include "util/cs-etm-engine/load/switches.h"
#include "util/evsel.h"
#include "util/sample.h"

#define CPUS		2
#define MAX_CHUNKS	8
#define DEPTH		4
#define THREAD		100
#define OTHER_THREAD	200

static struct {
	struct cs_recording rec;
	struct cs_sideband sideband;
	struct cs_cache cache;
	struct cs_callchains chains;
	struct cs_placer placer;
	struct cs_cpu *cpu;		/* the one being described */
	struct etm_path *path;
	struct etm_run run;
	char text[128];
} world;

static void *must(void *pointer)
{
	if (!pointer)
		abort();
	return pointer;
}

#define add(array, ...) must(etm_array__add(array, __VA_ARGS__) ? NULL : etm_array__last(array))

static void end_world(void)
{
	if (!world.cache.rec)
		return;
	cs_callchains__exit(&world.chains);
	cs_hashmap__exit(&world.placer.seen);
	cs_cache__exit(&world.cache);
	cs_sideband__exit(&world.sideband);
	cs_recording__exit(&world.rec);
	memset(&world, 0, sizeof(world));
}

static void new_world(void)
{
	struct cs_recording *rec = &world.rec;

	end_world();
	*rec = (struct cs_recording){
		.scope = CS_SCOPE_ALL, .pid_format = CS_ETM_PIDFMT_CTXTID,
		.clock = { .kind = CS_CLOCK_PERF, .timed = true, .conversion.time_mult = 1 },
		.has_switches = true, .all_cpus = true,
	};
	cs_recording__init(rec, NULL);
	for (int nr = 0; nr < CPUS; nr++) {
		struct cs_cpu *cpu = must(cs_recording__add_cpu(rec, nr));

		must(etm_array__reserve(&cpu->stream.chunks, MAX_CHUNKS) ? NULL : cpu);
	}
	cs_cache__init(&world.cache, rec);
	cs_callchains__init(&world.chains, &world.cache);
	cs_placer__init(&world.placer, &world.cache);
}

/* The unit of @cpu starts at @time. */
static void sync_on(int cpu, u64 time)
{
	struct cs_path *path = must(zalloc(sizeof(*path)));

	world.cpu = world.rec.cpus.at[cpu];
	path->chunk = add(&world.cpu->stream.chunks, (struct cs_chunk){
		.time = time, .floor = time, .ceiling = CS_TIME_MAX, .path = path, .prompt = true,
	});
	list_add(&path->node, &world.cache.recent);
	world.cache.nr++;
	world.path = &path->path;
}

static void on_cpu(pid_t tid, int cpu, u64 in, u64 out)
{
	add(&world.sideband.switches, (struct cs_switch){ in, tid, cpu, false });
	add(&world.sideband.switches, (struct cs_switch){ out, tid, cpu, true });
}

static void stamp(u64 time)
{
	if (time)
		add(&world.path->stamps, (struct etm_stamp){ .ticks = time });
}

static void begin(pid_t tid, u8 el, bool trace_on, u64 address, u64 time)
{
	world.run = (struct etm_run){
		.start = address,
		.first_branch = world.path->branches.nr,
		.first_stamp = world.path->stamps.nr,
		.context = { .cid = tid, .has_cid = true, .el = el, .aarch64 = true },
		.trace_on = trace_on,
	};
	stamp(time);
}

/* User code resumes. A @time of 0 means that there is no timestamp. */
static void resume(pid_t tid, u64 address, u64 time)
{
	begin(tid, 0, true, address, time);
}

static void branch(enum etm_insn insn, u64 from, u64 to)
{
	add(&world.path->branches, (struct etm_branch){ from, to, 0, insn, A64_INSN_SIZE });
}

static void jump(u64 from, u64 to)
{
	branch(ETM_INSN_JUMP, from, to);
}

static void end(enum etm_end how, u64 address)
{
	world.run.how = how;
	world.run.end = address;
	world.run.end_branch = world.path->branches.nr;
	world.run.end_stamp = world.path->stamps.nr;
	add(&world.path->runs, world.run);
}

static void exception(enum etm_exception type, u64 address, u64 time)
{
	world.run.exception = type;
	world.run.exit_stamped = time;
	end(ETM_END_EXCEPTION, address);
	stamp(time);
}

static void irq(u64 address, u64 time)
{
	exception(ETM_EXCEPTION_IRQ, address, time);
}

static bool place(int cpu, u64 time, u64 ip)
{
	static struct evsel evsel;
	struct perf_sample sample = {
		.evsel = &evsel, .tid = THREAD, .cpu = cpu, .time = time, .ip = ip,
		.cpumode = ip ? PERF_RECORD_MISC_USER : PERF_RECORD_MISC_KERNEL,
	};
	struct cs_path *path;

	list_for_each_entry(path, &world.cache.recent, node)
		cs_dates__init(&path->dates, &world.rec.clock, path->chunk, &path->path);
	must(cs_switches__replay(&world.rec, &world.sideband) ? NULL : &world);
	world.sideband.switches.nr = 0;
	return cs_placer__place(&world.placer, &sample) == CS_REASON_NONE;
}

static struct cs_point placed_point(void)
{
	const struct cs_run *run = world.placer.candidates;

	return (struct cs_point){ run, run->etm.end_branch, run->etm.end };
}

static bool says(const char *expected)
{
	pr_debug("found '%s', expected '%s'\n", world.text, expected);
	return !strcmp(world.text, expected);
}

/* A sample of THREAD gets these branches, newest first; or is "unplaced" or "ambiguous". */
static bool gets(enum cs_scope scope, int cpu, u64 time, u64 ip, const char *expected)
{
	struct branch_stack *stack = must(cs_branch_stack__new(DEPTH));
	int length = 0;

	world.text[0] = '\0';
	if (!place(cpu, time, ip)) {
		strcpy(world.text, "unplaced");
	} else if (world.placer.nr > 1) {
		strcpy(world.text, "ambiguous");
	} else {
		struct cs_point point = placed_point();

		cs_branches__collect(&world.cache, &point, scope, time, stack, DEPTH);
	}
	for (u64 i = 0; i < stack->nr; i++)
		length += scnprintf(world.text + length, sizeof(world.text) - length, "%s%d>%d",
				    i ? " " : "", (int)stack->entries[i].from,
				    (int)stack->entries[i].to);
	free(stack);
	return says(expected);
}

static bool user_gets(int cpu, u64 time, u64 ip, const char *expected)
{
	return gets(CS_SCOPE_USER, cpu, time, ip, expected);
}

static bool gets_chain(int cpu, u64 time, u64 ip, const char *expected)
{
	struct ip_callchain *chain = must(cs_callchain__new(DEPTH));
	int length = 0;

	if (place(cpu, time, ip)) {
		struct cs_point point = placed_point();

		cs_callchains__collect(&world.chains, &point, CS_SCOPE_ALL, true, chain, DEPTH);
	}
	world.text[0] = '\0';
	for (u64 i = 1; i < chain->nr; i++)
		length += scnprintf(world.text + length, sizeof(world.text) - length, "%s%d",
				    i > 1 ? " " : "", (int)chain->ips[i]);
	free(chain);
	return says(expected);
}

static int test__kernel_visits(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	new_world();
	sync_on(0, 10);
	resume(THREAD, 4, 10); jump(8, 20); jump(24, 40); exception(ETM_EXCEPTION_CALL, 44, 20);
	resume(THREAD, 44, 30); jump(48, 60); irq(64, 40);
	resume(OTHER_THREAD, 64, 50); jump(900, 904); irq(64, 60);
	resume(THREAD, 64, 70); jump(68, 80); jump(84, 100); irq(104, 80);
	resume(THREAD, 500, 90); jump(504, 520); irq(524, 100);

	TEST_ASSERT_VAL("IP 0 in a system call", user_gets(0, 25, 0, "24>40 8>20"));
	TEST_ASSERT_VAL("which adds no entry", user_gets(0, 45, 64, "48>60 24>40 8>20"));
	TEST_ASSERT_VAL("nor does another thread",
			user_gets(0, 85, 104, "84>100 68>80 48>60 24>40"));
	TEST_ASSERT_VAL("a signal cuts", user_gets(0, 105, 524, "504>520"));
	TEST_ASSERT_VAL("a system call is no interrupt", user_gets(0, 25, 44, "unplaced"));
	TEST_ASSERT_VAL("the other thread's interrupt", user_gets(0, 65, 64, "unplaced"));

	begin(THREAD, 1, false, 1000, 110); end(ETM_END_OFF, 1004);
	resume(THREAD, 524, 120); jump(528, 540); irq(544, 130);
	TEST_ASSERT_VAL("a traced kernel that stops is a gap", user_gets(0, 135, 544, "528>540"));
	end_world();
	return TEST_OK;
}

static int test__sparse_timestamps(struct test_suite *test __maybe_unused,
				   int subtest __maybe_unused)
{
	new_world();
	sync_on(0, 10);
	resume(THREAD, 4, 10); jump(8, 20); irq(24, 0);
	resume(THREAD, 24, 0); jump(28, 40); irq(44, 0);

	TEST_ASSERT_VAL("the IP decides", user_gets(0, 50, 24, "8>20"));
	TEST_ASSERT_VAL("IP 0 cannot", user_gets(0, 50, 0, "ambiguous"));

	resume(THREAD, 44, 0); end(ETM_END_OVERFLOW, 44);
	TEST_ASSERT_VAL("a gap may hide the same IP", user_gets(0, 50, 24, "unplaced"));
	end_world();
	return TEST_OK;
}

/* A loop, so the thread always leaves and resumes at the same address. */
static void loop_once(int cpu, u64 time, u64 from)
{
	sync_on(cpu, time);
	resume(THREAD, 4, time); jump(from, 4); irq(4, time + 5);
}

static int test__migration(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	for (int lost = 0; lost <= 1; lost++) {
		new_world();
		on_cpu(THREAD, 0, 9, 19);
		on_cpu(THREAD, 1, 29, 39);
		on_cpu(THREAD, 0, 49, 59);
		loop_once(0, 10, 100);
		if (!lost)
			loop_once(1, 30, 200);
		loop_once(0, 50, 300);

		TEST_ASSERT_VAL("the other CPU's part comes between, or else cuts",
				user_gets(0, 56, 4, lost ? "300>4" : "300>4 200>4 100>4"));
	}
	end_world();
	return TEST_OK;
}

static int test__restarts(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	new_world();
	on_cpu(THREAD, 0, 9, 99);
	loop_once(0, 10, 100);
	loop_once(0, 50, 200);
	etm_array__last(&world.cpu->stream.chunks)->segment = 1;
	TEST_ASSERT_VAL("no record says why the unit stopped", user_gets(0, 56, 4, "200>4"));

	cs_timeset__add(&world.cpu->coverage.starts, 8, 8);
	TEST_ASSERT_VAL("the sink filled", user_gets(0, 56, 4, "200>4 100>4"));

	cs_timeset__add(&world.cpu->coverage.starts, 45, 45);
	TEST_ASSERT_VAL("the event was disabled", user_gets(0, 56, 4, "200>4"));
	end_world();
	return TEST_OK;
}

static int test__pauses(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	new_world();
	world.rec.pausing = true;
	loop_once(0, 10, 100);
	loop_once(0, 50, 200);
	TEST_ASSERT_VAL("a sync point alone is no gap", user_gets(0, 56, 4, "200>4 100>4"));

	cs_timeset__add(&world.cpu->coverage.pauses, 17, 17);
	cs_timeset__add(&world.cpu->coverage.toggles, 17, 17);
	TEST_ASSERT_VAL("the sample that paused", user_gets(0, 17, 0, "100>4"));
	TEST_ASSERT_VAL("one in the gap, at the same IP", user_gets(0, 30, 4, "unplaced"));
	TEST_ASSERT_VAL("a resume at the paused address", user_gets(0, 56, 4, "200>4"));

	cs_timeset__add(&world.cpu->coverage.lost_records, 56, 60);
	TEST_ASSERT_VAL("a lost sample may have paused", user_gets(0, 70, 0, "unplaced"));
	end_world();
	return TEST_OK;
}

static int test__kernel_trace(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	new_world();
	sync_on(0, 10);
	resume(THREAD, 4, 10); jump(8, 20); exception(ETM_EXCEPTION_CALL, 24, 20);
	begin(THREAD, 1, false, 800, 0); jump(804, 820); irq(824, 30);
	begin(THREAD, 1, false, 900, 0); stamp(35); branch(ETM_INSN_ERET, 904, 824);
	end(ETM_END_FLOWS_ON, 824);
	begin(THREAD, 1, false, 824, 40); branch(ETM_INSN_ERET, 828, 24); end(ETM_END_FLOWS_ON, 24);
	begin(THREAD, 0, false, 24, 50); jump(28, 40); irq(44, 60);

	TEST_ASSERT_VAL("not its own handler",
			gets(CS_SCOPE_ALL, 0, 37, 824, "804>820 24>800 8>20"));
	TEST_ASSERT_VAL("kernel only", gets(CS_SCOPE_KERNEL, 0, 37, 824, "804>820"));
	TEST_ASSERT_VAL("IP 0", user_gets(0, 37, 0, "8>20"));
	TEST_ASSERT_VAL("both", gets(CS_SCOPE_ALL, 0, 65, 44, "28>40 828>24 904>824 824>900"));
	TEST_ASSERT_VAL("user only", user_gets(0, 65, 44, "28>40 8>20"));
	TEST_ASSERT_VAL("after the handler returned", gets(CS_SCOPE_ALL, 0, 45, 824, "unplaced"));
	end_world();
	return TEST_OK;
}

static int test__call_chains(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	new_world();
	sync_on(0, 10);
	resume(THREAD, 4, 10); branch(ETM_INSN_CALL, 8, 100); branch(ETM_INSN_IND_CALL, 104, 200);
	irq(204, 20);
	resume(THREAD, 204, 30); branch(ETM_INSN_RETURN, 208, 108); branch(ETM_INSN_CALL, 112, 300);
	irq(304, 40);
	resume(THREAD, 304, 50);
	branch(ETM_INSN_LINK_JUMP, 308, 16);
	branch(ETM_INSN_CALL, 20, 400);
	irq(404, 60);

	TEST_ASSERT_VAL("two calls", gets_chain(0, 25, 204, "204 108 12"));
	TEST_ASSERT_VAL("across an interrupt", gets_chain(0, 45, 0, "304 116 12"));
	TEST_ASSERT_VAL("longjmp() leaves no stale frames", gets_chain(0, 65, 404, "404 24"));
	TEST_ASSERT_VAL("an earlier sample, later", gets_chain(0, 25, 204, "204 108 12"));
	end_world();
	return TEST_OK;
}

static struct test_case tests__etm_history[] = {
	TEST_CASE("Visits to the kernel", kernel_visits),
	TEST_CASE("Sparse timestamps", sparse_timestamps),
	TEST_CASE("Migration", migration),
	TEST_CASE("Restarts", restarts),
	TEST_CASE("Pauses", pauses),
	TEST_CASE("Kernel trace", kernel_trace),
	TEST_CASE("Call chains", call_chains),
	{ .name = NULL, }
};

struct test_suite suite__etm_history = {
	.desc = "CoreSight history",
	.test_cases = tests__etm_history,
};
