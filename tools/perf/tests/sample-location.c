// SPDX-License-Identifier: GPL-2.0
/* How the addresses in arm64 samples are read, where no recording is needed to tell. */
#include <elf.h>
#include <string.h>
#include <linux/kernel.h>

#include "tests.h"
#include "util/branch.h"
#include "util/callchain.h"
#include "util/dso.h"
#include "util/env.h"
#include "util/event.h"
#include "util/evsel.h"
#include "util/machine.h"
#include "util/map.h"
#include "util/sample-location.h"
#include "util/symbol.h"

#define TRACED_ENTRY	0x401000
#define CHAIN_ENTRY	0x402000
#define NEWEST_TARGET	0x403000

static bool counts_at(struct perf_sample *sample, u64 ip, u8 cpumode)
{
	struct sample_location loc = perf_sample__location(sample);

	return loc.ip == ip && loc.cpumode == cpumode;
}

static bool stays(struct perf_sample *sample)
{
	return counts_at(sample, sample->ip, sample->cpumode);
}

static bool moves_to(struct perf_sample *sample, u64 ip)
{
	return counts_at(sample, ip, PERF_RECORD_MISC_USER);
}

static int test__zero_ip(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	struct branch_flags user = { .priv = PERF_BR_PRIV_USER };
	u64 branches[] = { /*nr=*/1, /*hw_idx=*/0, /*from=*/0x400000, NEWEST_TARGET, user.value };
	u64 chain[] = { /*nr=*/3, PERF_CONTEXT_USER, CHAIN_ENTRY, 0x400100 };
	struct evsel evsel = { .core.attr.exclude_kernel = 1 };
	struct perf_sample sample = { .evsel = &evsel, .cpumode = PERF_RECORD_MISC_KERNEL };

	TEST_ASSERT_VAL("nothing known", stays(&sample));

	sample.branch_stack = (void *)branches;
	TEST_ASSERT_VAL("filtered branches", stays(&sample));
	evsel.core.attr.branch_sample_type = PERF_SAMPLE_BRANCH_ANY;
	TEST_ASSERT_VAL("all branches", moves_to(&sample, NEWEST_TARGET));
	branches[4] = 0;
	TEST_ASSERT_VAL("target of unknown privilege", stays(&sample));
	branches[4] = user.value;
	branches[0] = 0;
	TEST_ASSERT_VAL("empty stack", stays(&sample));
	branches[0] = 1;

	sample.callchain = (void *)chain;
	TEST_ASSERT_VAL("call chain before branches", moves_to(&sample, CHAIN_ENTRY));
	chain[0] = 1;
	TEST_ASSERT_VAL("call chain without addresses", moves_to(&sample, NEWEST_TARGET));
	chain[0] = 3;

	sample.flags = PERF_IP_FLAG_BRANCH | PERF_IP_FLAG_TRACE_BEGIN;
	TEST_ASSERT_VAL("start of trace", stays(&sample));
	sample.flags = 0;
	evsel.core.attr.exclude_kernel = 0;
	TEST_ASSERT_VAL("event that counts in the kernel", stays(&sample));
	evsel.core.attr.exclude_kernel = 1;
	sample.ip = 0xffff800080010000;
	TEST_ASSERT_VAL("sample with an IP", stays(&sample));
	sample.ip = 0;

	sample.kernel_entry_ip = TRACED_ENTRY;
	TEST_ASSERT_VAL("trace before all else", moves_to(&sample, TRACED_ENTRY));
	return TEST_OK;
}

/* Only in frame pointer mode is a leaf function's caller taken from the link register. */
static int test__leaf_caller(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	const u64 sample_type = PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_BRANCH_STACK;
	enum perf_call_graph_mode saved_mode = callchain_param.record_mode, arm64, x86;
	bool saved_use = symbol_conf.use_callchain, saved_users = dwarf_callchain_users;

	symbol_conf.use_callchain = true;
	callchain_param_setup(sample_type, EM_AARCH64);
	arm64 = callchain_param.record_mode;
	callchain_param_setup(sample_type, EM_X86_64);
	x86 = callchain_param.record_mode;

	callchain_param.record_mode = saved_mode;
	symbol_conf.use_callchain = saved_use;
	dwarf_callchain_users = saved_users;

	TEST_ASSERT_EQUAL("arm64", arm64, CALLCHAIN_FP);
	TEST_ASSERT_EQUAL("x86", x86, CALLCHAIN_LBR);
	return TEST_OK;
}

static int test__arm64_module(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	const u64 text = 0xffff800080000000, module = 0xffff80007a000000;
	struct machine *machine;
	struct perf_env env;
	bool in_kernel;

	perf_env__init(&env);
	env.arch = strdup("aarch64");
	machine = machine__new_host(&env);
	TEST_ASSERT_VAL("machine", machine && machine__kernel_map(machine));

	map__set_start(machine__kernel_map(machine), text);
	dso__set_loaded(map__dso(machine__kernel_map(machine)));
	in_kernel = machine__kernel_ip(machine, module);
	machine__delete(machine);
	perf_env__exit(&env);

	TEST_ASSERT_VAL("module below the kernel's text", in_kernel);
	return TEST_OK;
}

static struct test_case tests__sample_location[] = {
	TEST_CASE("Zero-IP samples", zero_ip),
	TEST_CASE("Leaf callers beside branch stacks", leaf_caller),
	TEST_CASE("Module addresses", arm64_module),
	{ .name = NULL, }
};

struct test_suite suite__sample_location = {
	.desc = "CoreSight sample addresses",
	.test_cases = tests__sample_location,
};
