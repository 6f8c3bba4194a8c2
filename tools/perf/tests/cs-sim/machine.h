/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The simulated computer. Each CPU runs a task's captured user code (user.c)
 * or the little kernel's real code (kernel.c), at one instruction a nanosecond.
 * cpu.c reports what ran to both the trace unit and the truth. The kernel's
 * code calls on task.c and sched.c for tasks, on pmu.c and probes.c for samples,
 * and on driver.c for the cs_etm event. control.c is perf record's hand on them.
 */
#ifndef SIM_MACHINE_H
#define SIM_MACHINE_H

#include "options.h"
#include "program.h"
#include "records.h"
#include "tracer.h"

enum { COUNTER_SAMPLE, COUNTER_RESUME, NR_COUNTERS };

/* perf's sampled events on one CPU or, with --per-thread, on any. */
struct counters {
	int64_t left[NR_COUNTERS];
	/* After an overflow, instructions until the thread enters the kernel of itself. */
	int64_t skid;
	bool skidding, paused;
	u64 disabled_until;	/* the cs_etm event, after it lost trace */
	u64 hits;	/* of an event other than cycles */
};

/* What perf record can disable, in the order that it does so. */
enum { OFF_TRACE = 1, OFF_SAMPLES = 2, OFF_TRACKING = 4 };

enum entry {
	ENTRY_SYSCALL, ENTRY_FAULT, ENTRY_INSN_FAULT, ENTRY_BREAKPOINT, ENTRY_STEP, ENTRY_TIMER,
	ENTRY_PMU
};

struct cursor {
	u64 step;
	u32 done;	/* instructions of that step's block */
};

struct task {
	u32 pid, tid;
	u32 family;	/* the process whose events it inherited */
	bool in_container;
	const struct program *program;
	struct cursor at;
	struct cursor before_signal;	/* step 0 unless an injected handler is running */
	size_t depth_before_signal;
	size_t nr_mapped;
	bool loops, must_exec, dead;
	const struct program *next_exec;
	u64 exec_time;
	/* Threads and children that start once it reaches its loop. */
	VEC(struct task *) unborn;

	/* Return addresses. An exception pushes one too. */
	VEC(struct frame) stack;
	size_t user_depth;
	u32 callers;	/* the program's name for the user frames */
	u64 entry_branch;	/* the history's count when it entered the kernel */
	struct history history;

	enum entry entry;	/* why it last left user space */
	struct sample *sample;	/* of that, until the kernel writes it */
	enum { STEP_NONE, STEP_DUE, STEP_DONE } step;	/* over a breakpoint */

	struct counters *counters;	/* its perf context: see cpu__counters() */
	struct ring *ring;
	u64 sleep, wake_time;
	struct task *next_waiting;
};

struct cpu {
	int number;
	u64 clock;
	struct task *task, *idle, *waiting, *next, *previous;

	u64 kernel_pc;		/* 0 in user space */
	enum entry entry;	/* the reason for the latest exception */
	bool irqs_off, must_schedule;
	bool pmu_late;		/* its interrupt arrives only after the next switch */
	int off, wanted_off;	/* they differ until perf's interrupt has been handled */
	u64 next_tick;
	int64_t until_fault;

	struct tracer tracer;
	bool tracing, id_reported;	/* the cs_etm event is scheduled in */
	bool strobed_off, overflowed;
	int64_t until_strobe, until_overflow;

	struct counters counters;
	struct ring *ring;
	/* What the PMU interrupt being handled found. */
	int overflowed_counter;
	struct sample *sample, *twin;
};

struct machine {
	struct cpu *cpus;
	u64 user_instructions, breakpoint;
	int live_tasks;
	bool stopping;	/* every task is to exit */
	bool draining;	/* every task is to sleep, so that a shared sink is read */
};

extern struct machine machine;

#define SWITCH_NS 300

#define for_each_cpu(cpu) \
	for (struct cpu *cpu = machine.cpus; cpu < machine.cpus + opt.cpus; cpu++)

static inline u64 level_of(u64 address)
{
	return is_kernel_address(address) ? LEVEL_KERNEL : LEVEL_USER;
}

/* cpu.c */
struct origin cpu__origin(const struct cpu *cpu);
/* Whether a sample's history holds branches at @address. */
bool in_history(u64 address);
/* Comes before anything runs at @address, and after anything that affects tracing. */
void cpu__prepare(struct cpu *cpu, u64 address);
/* The last instruction of @block ran, and @next runs after it. */
void cpu__finish_block(struct cpu *cpu, const struct block *block, u64 next);
/* @address is the one to return to. */
void cpu__exception(struct cpu *cpu, enum entry entry, u64 address);
/* Trace is about to stop in the middle of the code. */
void cpu__break_trace(struct cpu *cpu);
/* Turns the unit off or on, if that is due. */
void cpu__strobe(struct cpu *cpu);
void cpu__set_task(struct cpu *cpu, struct task *task);

/* user.c */
u64 task__user_pc(const struct task *task);
/* Moves on by @count blocks, unseen and in no time. */
void task__skip(struct task *task, u64 count);
int64_t cpu__fault_interval(void);
/* Each returns at @until, or on leaving its level. */
void cpu__run_user(struct cpu *cpu, u64 until);

/* kernel.c */
void cpu__run_kernel(struct cpu *cpu, u64 until);
void kernel__load(void);
void kernel__record_mappings(struct ring *ring);
u64 kernel__symbol(const char *name);
u64 kernel__vector(enum entry entry, u64 from);

/* task.c */
void task__follow_calls(struct task *task, const struct block *block, u64 next);
struct task *task__new_idle(void);
void task__start_process(const struct program *program, const struct program *exec);
/* Maps, forks, execs, signals and exits happen on the way back to user space. */
void task__do_work(struct cpu *cpu);

/* sched.c */
void sched__enqueue(struct task *task, struct cpu *cpu, u64 wake_time);
/* Whether a switch now would leave perf's events running. */
bool sched__would_keep_events(const struct cpu *cpu);
/* Whether the running task's system call sleeps. */
bool sched__blocks(struct cpu *cpu);
bool sched__has_runnable(const struct cpu *cpu);
void sched__out(struct cpu *cpu);
void sched__switch(struct cpu *cpu);
void sched__in(struct cpu *cpu);

/* pmu.c */
void counters__init(struct counters *counters);
/* NULL while the CPU runs a task that perf does not follow. */
struct counters *cpu__counters(struct cpu *cpu);
/* How many instructions at @level can run before a counter overflows. */
int64_t pmu__headroom(struct cpu *cpu, u64 level);
void pmu__count(struct cpu *cpu, u64 level, u64 instructions);
bool pmu__overflowed(struct cpu *cpu);
void pmu__interrupt(struct cpu *cpu, u64 address);
void pmu__write_sample(struct cpu *cpu);
/* A sample of the running task, as an exception at @address finds it. */
struct sample *sample__observe(struct cpu *cpu, u64 address);
void sample__write(struct cpu *cpu, enum event_role role, struct sample *sample);

/* probes.c */
u64 probes__pick_breakpoint(const struct program *program);
/* The task is about to leave user space at @address. */
void probes__exception(struct cpu *cpu, enum entry entry, u64 address);
/* The kernel starts on, or with @done finishes, what the task entered it for. */
void probes__handle(struct cpu *cpu, bool done);

/* driver.c */
bool driver__is_disabled(struct cpu *cpu);
void driver__start(struct cpu *cpu);
void driver__stop(struct cpu *cpu);
void driver__pause(struct cpu *cpu);
/* Stops a TRBE that has reached its limit, and raises its interrupt. */
void driver__watch_sink(struct cpu *cpu);
void driver__handle_irq(struct cpu *cpu);

/* control.c */
void control__init(void);
void control__start(void);
void control__stop(void);
/* Asks for a round of reading, with the trace disabled. */
void control__snapshot(void);
/* Sends the CPUs what perf record asks for by @now. */
void control__run(u64 now);
/* Carries that out, and starts the trace if it should be running. */
void control__apply(struct cpu *cpu);

#endif /* SIM_MACHINE_H */
