// SPDX-License-Identifier: GPL-2.0
/*
 * jit MODE FUNCTIONS [ticks]: a small JIT, which writes jit-PID.dump in its working directory.
 *
 *   fill     each function gets a place of its own
 *   replace  they take turns in a few places, as in a code cache that is full
 *   move     each one runs, is moved, and runs again
 *
 * The dump's times are CLOCK_MONOTONIC's, or with "ticks" the counter's.
 */
#define _GNU_SOURCE
#include <elf.h>
#include <err.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#define SLOT_INSNS	32
#define NR_SHARED_SLOTS	5

#define SUBS_X0_1	0xf1000400
#define RET		0xd65f03c0
#define NOP		0xd503201f
#define B(by)		(0x14000000 | ((by) & 0x3ffffff))
#define B_NE(by)	(0x54000001 | ((by) & 0x7ffff) << 5)
#define TBZ_X0(bit, by)	(0x36000000 | (bit) << 19 | (by) << 5)

enum { JIT_CODE_LOAD, JIT_CODE_MOVE };

struct prefix {
	uint32_t id, size;
	uint64_t time;
	uint32_t pid, tid;
};

static bool ticks;
static int dump;
static uint32_t *leave;

static uint64_t now(void)
{
	struct timespec time;
	uint64_t count;

	if (ticks) {
		asm volatile("isb; mrs %0, cntvct_el0" : "=r" (count));
		return count;
	}
	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec * 1000000000ULL + time.tv_nsec;
}

static void put(const void *record, size_t size)
{
	if (write(dump, record, size) != (ssize_t)size)
		err(1, "write");
}

static void open_dump(void)
{
	struct {
		uint32_t magic, version, size, machine, pad, pid;
		uint64_t time, flags;
	} header = { 0x4a695444, 1, sizeof(header), EM_AARCH64, 0, getpid(), now(), ticks };
	char name[32];

	snprintf(name, sizeof(name), "jit-%d.dump", getpid());
	dump = open(name, O_RDWR | O_CREAT | O_TRUNC, 0644);
	put(&header, sizeof(header));
	/* This is how perf learns of the dump. */
	if (mmap(NULL, sizeof(header), PROT_READ | PROT_EXEC, MAP_PRIVATE, dump, 0) == MAP_FAILED)
		err(1, "%s", name);
}

static void announce(uint32_t *code, size_t size, long index)
{
	struct {
		struct prefix prefix;
		uint64_t vma, address, size, index;
		char name[16];
		uint32_t code[SLOT_INSNS];
	} load = {
		.prefix = { JIT_CODE_LOAD, sizeof(load) - sizeof(load.code) + size, now(), getpid(),
			    gettid() },
		.vma = (uintptr_t)code, .address = (uintptr_t)code, .size = size, .index = index,
	};

	snprintf(load.name, sizeof(load.name), "jitted_%d", (int)index);
	memcpy(load.code, code, size);
	put(&load, load.prefix.size);
}

/* A loop whose shape depends on @index. It ends in a jump out of the function. */
static size_t compile(uint32_t *code, long index)
{
	int nr = 0;

	for (int i = 0; i <= index % 4; i++) {
		int skip = 1 + (index / 4 + i) % 3;

		code[nr++] = TBZ_X0(i % 2, skip + 1);
		while (skip--)
			code[nr++] = NOP;
	}
	code[nr++] = SUBS_X0_1;
	code[nr] = B_NE(-nr);
	nr++;
	code[nr] = B(leave - &code[nr]);
	nr++;
	__builtin___clear_cache((char *)code, (char *)(code + nr));
	return nr * sizeof(*code);
}

static void move(uint32_t *to, uint32_t *from, long index)
{
	size_t size = compile(to, index);
	struct {
		struct prefix prefix;
		uint64_t vma, from, to, size, index;
	} record = {
		{ JIT_CODE_MOVE, sizeof(record), now(), getpid(), gettid() },
		(uintptr_t)to, (uintptr_t)from, (uintptr_t)to, size, index,
	};

	put(&record, sizeof(record));
}

static void run(uint32_t *code, long index)
{
	((void (*)(long))code)(20 + index % 200);
}

int main(int argc, char **argv)
{
	long nr = argc > 2 ? atol(argv[2]) : 0;

	if (nr <= 0)
		errx(1, "usage: jit fill|replace|move FUNCTIONS [ticks]");

	ticks = argc > 3;
	open_dump();
	leave = mmap(NULL, (2 * nr + 2) * SLOT_INSNS * sizeof(*leave),
		     PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	if (leave == MAP_FAILED)
		err(1, "mmap");
	*leave = RET;
	__builtin___clear_cache((char *)leave, (char *)(leave + 1));
	announce(leave, sizeof(*leave), 0);

	for (long i = 1; i <= nr; i++) {
		long slot = strcmp(argv[1], "replace") ? i : 1 + i % NR_SHARED_SLOTS;
		uint32_t *code = leave + slot * SLOT_INSNS;

		announce(code, compile(code, i), i);
		run(code, i);
		if (!strcmp(argv[1], "move")) {
			move(code + nr * SLOT_INSNS, code, i);
			run(code + nr * SLOT_INSNS, i);
		}
	}
	return 0;
}
