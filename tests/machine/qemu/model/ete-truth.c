// SPDX-License-Identifier: GPL-2.0
/*
 * What each thread really executed, straight from the CPU model. At every IRQ,
 * one record goes to the file that MODEL_TRUTH names. See "score" for its reader.
 */
#include "qemu/osdep.h"
#include "cpu.h"
#include "hw/arm/ete.h"

#define DEPTH   64
#define CALLERS 16
#define STACK   1024

typedef struct History {
	uint64_t at[DEPTH][2];
	uint32_t nr;
	uint32_t kept;      /* branches since the last one that the trace lacks */
} History;

typedef struct Thread {
	History user, all;
	uint64_t left_at;   /* where it last left user space */
	uint64_t stack[STACK];
	uint32_t depth;
} Thread;

static FILE *out;
static GHashTable *threads;

static Thread *thread_of(int cpu, uint32_t tid)
{
	static struct { intptr_t key; Thread *thread; } last;
	intptr_t key = tid ? (intptr_t)tid : -1 - cpu;

	if (last.key != key) {
		last.key = key;
		last.thread = g_hash_table_lookup(threads, (void *)key);
		if (!last.thread) {
			last.thread = g_new0(Thread, 1);
			g_hash_table_insert(threads, (void *)key, last.thread);
		}
	}
	return last.thread;
}

static void truth_stop(void)
{
	fclose(out);
	out = NULL;
}

void truth_start(void)
{
	if (!threads && getenv("MODEL_TRUTH")) {
		threads = g_hash_table_new(NULL, NULL);
		out = fopen(getenv("MODEL_TRUTH"), "wb");
		assert(out);
		atexit(truth_stop);
	}
}

static void add(History *h, bool taken, uint64_t from, uint64_t to, bool kept)
{
	if (taken) {
		h->at[h->nr % DEPTH][0] = from;
		h->at[h->nr++ % DEPTH][1] = to;
	}
	h->kept = kept ? h->kept + taken : 0;
}

static void follow_calls(Thread *t, int kind, uint64_t from, uint64_t to)
{
	if (kind == ETE_CALL || kind == ETE_INDIRECT_CALL) {
		if (t->depth == STACK) {
			memmove(t->stack, t->stack + STACK / 2, sizeof(t->stack) / 2);
			t->depth = STACK / 2;
		}
		t->stack[t->depth++] = from + 4;
	} else if (kind == ETE_RETURN || kind == ETE_INDIRECT) {
		for (int i = t->depth; i--;) {
			if (t->stack[i] == to && (kind == ETE_RETURN || i + 1 < t->depth)) {
				t->depth = i;
				break;
			}
			if (kind == ETE_INDIRECT) {
				break;
			}
		}
	}
}

void truth_branch(int cpu, uint32_t tid, int el, int kind, uint64_t from,
				  uint64_t to, int new_el, bool kept)
{
	bool taken = kind != ETE_NOT_TAKEN && kind != ETE_ISB && kind != ETE_WFX;
	Thread *t;

	if (!out) {
		return;
	}
	t = thread_of(cpu, tid);
	add(&t->all, taken, from, to, kept);
	if (!el) {
		add(&t->user, taken, from, to, kept);
		follow_calls(t, kind, from, to);
	} else if (!new_el && to != t->left_at) {
		t->user.kept = 0;       /* a signal, an exec or a restarted call */
	}
}

/* An exec clears the link register. */
void truth_no_callers(int cpu, uint32_t tid)
{
	if (out) {
		thread_of(cpu, tid)->depth = 0;
	}
}

static void put_history(const History *h)
{
	uint32_t head[2] = { MIN(h->nr, DEPTH), h->kept };

	fwrite(head, sizeof(head), 1, out);
	for (uint32_t i = 1; i <= DEPTH; i++) {
		fwrite(h->at[(h->nr - i) % DEPTH], 16, 1, out);
	}
}

void truth_exception(int cpu, uint32_t tid, int el, uint64_t from, uint64_t to,
					 bool irq, uint64_t ticks, bool kept)
{
	Thread *t;

	if (!out) {
		return;
	}
	t = thread_of(cpu, tid);
	if (!el) {
		t->left_at = from;
		add(&t->user, false, 0, 0, kept);
	}
	add(&t->all, false, 0, 0, kept);
	if (irq) {
		uint64_t head[6] = { ticks, cpu, tid, el, from, t->left_at };
		uint64_t callers[CALLERS] = { };

		for (int i = 0; i < CALLERS && i < t->depth; i++) {
			callers[i] = t->stack[t->depth - 1 - i];
		}
		fwrite(head, sizeof(head), 1, out);
		put_history(&t->user);
		put_history(&t->all);
		fwrite(callers, sizeof(callers), 1, out);
	}
	add(&t->all, true, from, to, kept);
}
