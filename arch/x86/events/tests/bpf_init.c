// SPDX-License-Identifier: GPL-2.0
/*
 * The end-to-end test: a user-space program that runs as init in the test
 * kernel. It attaches a BPF program that takes a branch snapshot to a sampling
 * event, and checks both the snapshot and the records in the ring buffer.
 *
 * Results go to the kernel log as one more KTAP suite, after KUnit's.
 */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/reboot.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>

#include <linux/bpf.h>
#include <linux/perf_event.h>

#include "bpf_insn.h"	/* from samples/bpf */
#include "branches.h"
#include "trigger.h"

#define ARRAY_SIZE(array)	(sizeof(array) / sizeof((array)[0]))

#define BRANCHES	8	/* taken before each PMI */
#define MAX_STACK	2	/* of those, in a sample */
#define SAMPLES		2
#define ROOM		(32 * sizeof(struct perf_branch_entry))

/* The value of the BPF program's map */
struct snapshot {
	int64_t				result;
	struct perf_branch_entry	entries[ROOM / sizeof(struct perf_branch_entry)];
};

struct record {
	struct perf_event_header	header;
	uint64_t			nr;
	struct perf_branch_entry	entries[MAX_STACK];
};

struct session {
	int				event;
	struct perf_event_mmap_page	*ring;
};

static int trigger, map, program;
static bool failed;

static void expect(const char *what, int64_t value, int64_t expected)
{
	if (value == expected)
		return;
	printf("    # %s is %lld, expected %lld\n", what, (long long)value, (long long)expected);
	failed = true;
}

static long must(long result, const char *what)
{
	if (result < 0)
		err(EXIT_FAILURE, "%s", what);
	return result;
}

static int bpf(enum bpf_cmd cmd, union bpf_attr *attr, const char *what)
{
	return must(syscall(SYS_bpf, cmd, attr, sizeof(*attr)), what);
}

/* Static, because the kernel wants the unused part of the union to be zero. */
static int create_map(void)
{
	static union bpf_attr attr = {
		.map_type = BPF_MAP_TYPE_ARRAY,
		.key_size = sizeof(uint32_t),
		.value_size = sizeof(struct snapshot),
		.max_entries = 1,
	};

	return bpf(BPF_MAP_CREATE, &attr, "create the map");
}

static int load_program(uint32_t size, uint32_t flags)
{
	/* value->result = bpf_get_branch_snapshot(value->entries, size, flags); return 1; */
	const struct bpf_insn insns[] = {
		BPF_LD_IMM64_RAW(BPF_REG_6, BPF_PSEUDO_MAP_VALUE, map),
		BPF_MOV64_REG(BPF_REG_1, BPF_REG_6),
		BPF_ALU64_IMM(BPF_ADD, BPF_REG_1, offsetof(struct snapshot, entries)),
		BPF_MOV64_IMM(BPF_REG_2, size),
		BPF_MOV64_IMM(BPF_REG_3, flags),
		BPF_RAW_INSN(BPF_JMP | BPF_CALL, 0, 0, 0, BPF_FUNC_get_branch_snapshot),
		BPF_STX_MEM(BPF_DW, BPF_REG_6, BPF_REG_0, offsetof(struct snapshot, result)),
		BPF_MOV64_IMM(BPF_REG_0, 1),
		BPF_EXIT_INSN(),
	};
	static union bpf_attr attr;

	attr.prog_type = BPF_PROG_TYPE_PERF_EVENT;
	attr.insns = (uintptr_t)insns;
	attr.insn_cnt = ARRAY_SIZE(insns);
	attr.license = (uintptr_t)"GPL";

	return bpf(BPF_PROG_LOAD, &attr, "load the program");
}

static void access_map(enum bpf_cmd cmd, struct snapshot *snapshot)
{
	static union bpf_attr attr;
	uint32_t key = 0;

	attr.map_fd = map;
	attr.key = (uintptr_t)&key;
	attr.value = (uintptr_t)snapshot;
	bpf(cmd, &attr, "access the map");
}

static void read_snapshot(struct snapshot *snapshot)
{
	access_map(BPF_MAP_LOOKUP_ELEM, snapshot);
}

static size_t ring_size(void)
{
	return 2 * getpagesize();
}

/* Open an event, with or without branches and the program, and take samples. */
static struct session sample(bool branches, bool with_program)
{
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.type = PERF_TYPE_RAW,
		.config = 0xc4,		/* retired branches */
		.sample_period = 100003,
		.sample_type = branches ? PERF_SAMPLE_BRANCH_STACK : 0,
		.branch_sample_type = branches ? PERF_SAMPLE_BRANCH_ANY : 0,
		.sample_max_stack = MAX_STACK,
	};
	struct session s;

	s.event = must(syscall(SYS_perf_event_open, &attr, 0, -1, -1, 0), "open the event");
	s.ring = mmap(NULL, ring_size(), PROT_READ | PROT_WRITE, MAP_SHARED, s.event, 0);
	if (s.ring == MAP_FAILED)
		err(EXIT_FAILURE, "map the ring buffer");
	if (with_program)
		must(ioctl(s.event, PERF_EVENT_IOC_SET_BPF, program), "attach the program");

	for (int i = 0; i < SAMPLES; i++)
		must(ioctl(trigger, LBR_TRIGGER_PMI, BRANCHES), "raise a PMI");

	return s;
}

static void finish(struct session s)
{
	munmap(s.ring, ring_size());
	close(s.event);
}

static const struct record *records(struct session s)
{
	return (void *)s.ring + s.ring->data_offset;
}

/* Each modelled branch leads to the next. The handler's branch fits nowhere. */
static void expect_chain(const struct perf_branch_entry *entries, int nr)
{
	for (int i = 0; i < nr; i++) {
		expect("a branch's length", entries[i].to - entries[i].from, LBR_CODE_INSN_SIZE);
		if (i)
			expect("a gap in the chain", entries[i - 1].from - entries[i].to, 0);
	}
}

static void expect_whole_records(struct session s)
{
	expect("the ring buffer's fill", s.ring->data_head, SAMPLES * sizeof(struct record));

	for (int i = 0; i < SAMPLES; i++) {
		const struct record *record = &records(s)[i];

		expect("the record's type", record->header.type, PERF_RECORD_SAMPLE);
		expect("the record's size", record->header.size, sizeof(*record));
		expect("the record's branch count", record->nr, MAX_STACK);
	}
}

static void records_without_a_program(void)
{
	struct session s = sample(true, false);

	expect_whole_records(s);
	finish(s);
}

static void records_survive_a_snapshot(void)
{
	struct session s = sample(true, true);

	expect_whole_records(s);
	expect("the word after the last record", *(uint64_t *)&records(s)[SAMPLES], 0);
	finish(s);
}

static void snapshot_has_the_sampled_branches(void)
{
	struct session s = sample(true, true);
	const struct record *last = &records(s)[SAMPLES - 1];
	struct snapshot snapshot;

	read_snapshot(&snapshot);
	expect("the helper's result", snapshot.result, BRANCHES * sizeof(snapshot.entries[0]));
	expect_chain(snapshot.entries, BRANCHES);
	for (int i = 0; i < MAX_STACK; i++)
		expect("a sampled source", last->entries[i].from, snapshot.entries[i].from);
	finish(s);
}

/* The helper returns @result, and zeroes the rest of the @size bytes that it was given. */
static void expect_nothing_stale(bool branches, uint32_t size, uint32_t flags, int64_t result)
{
	struct snapshot snapshot;
	const unsigned char *bytes = (void *)snapshot.entries;
	int stale = 0;

	memset(&snapshot, 0xff, sizeof(snapshot));
	access_map(BPF_MAP_UPDATE_ELEM, &snapshot);
	program = load_program(size, flags);
	finish(sample(branches, true));

	read_snapshot(&snapshot);
	expect("the helper's result", snapshot.result, result);
	for (size_t i = result < 0 ? 0 : result; i < size; i++)
		stale += !!bytes[i];
	expect("the number of stale bytes", stale, 0);
	if (size < ROOM)
		expect("the byte after the buffer", bytes[size], 0xff);
}

static void snapshot_fails_without_an_lbr_user(void)
{
	expect_nothing_stale(false, ROOM, 0, -ENOENT);
}

static void partial_entry_is_zeroed(void)
{
	expect_nothing_stale(true, ROOM - 8, 0, BRANCHES * sizeof(struct perf_branch_entry));
}

static void unknown_flags_zero_the_buffer(void)
{
	expect_nothing_stale(true, ROOM, 1, -EINVAL);
}

#define TEST(function, ...) { #function, .run = function, __VA_ARGS__ }

static const struct {
	const char	*name;
	void		(*run)(void);
	bool		needs_freeze;
} tests[] = {
	TEST(records_without_a_program),
	TEST(records_survive_a_snapshot),
	TEST(snapshot_has_the_sampled_branches, .needs_freeze = true),
	TEST(snapshot_fails_without_an_lbr_user),
	TEST(partial_entry_is_zeroed, .needs_freeze = true),
	TEST(unknown_flags_zero_the_buffer),
};

static int open_device(const char *path, dev_t device)
{
	must(mknod(path, S_IFCHR | 0600, device), path);
	return must(open(path, O_WRONLY), path);
}

int main(void)
{
	/* Unlike the console, the log cannot mix a line with one of the kernel's. */
	int log = open_device("/kmsg", makedev(1, 11));

	must(dup2(log, STDOUT_FILENO), "redirect output");
	setlinebuf(stdout);
	printf("    # Subtest: lbr_bpf\n");
	printf("    1..%zu\n", ARRAY_SIZE(tests));

	trigger = open_device("/trigger", makedev(LBR_TRIGGER_MAJOR, 0));
	map = create_map();

	for (size_t i = 0; i < ARRAY_SIZE(tests); i++) {
		if (tests[i].needs_freeze && !ioctl(trigger, LBR_TRIGGER_CAN_FREEZE)) {
			printf("    ok %zu %s # SKIP needs freeze on PMI\n", i + 1, tests[i].name);
			continue;
		}
		failed = false;
		program = load_program(ROOM, 0);
		tests[i].run();
		printf("    %s %zu %s\n", failed ? "not ok" : "ok", i + 1, tests[i].name);
	}

	return reboot(RB_AUTOBOOT);
}
