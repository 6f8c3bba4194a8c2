// SPDX-License-Identifier: GPL-2.0
/*
 * The lives of tasks. Threads and children are copies of their parent, which
 * start at other places in its program's loop.
 */
#include "datafile.h"
#include "machine.h"

#define FIRST_PID	4000
#define EXEC_AFTER_NS	100000
#define MAX_SKIP	200000

static u32 next_tid = FIRST_PID;

/* Makes the user frames, which are on top, those of the task's step. */
static void follow_program(struct task *task, u64 branch)
{
	const struct caller *callers = task->program->callers.at;
	u32 old = task->callers, new = task->program->stacks.at[task->at.step];
	size_t top = task->stack.nr + callers[new].depth - callers[old].depth;

	task->callers = new;
	vec_reserve(&task->stack, callers[new].depth);
	task->stack.nr = top;
	while (old != new) {
		if (callers[old].depth > callers[new].depth) {
			old = callers[old].parent;
		} else {
			task->stack.at[--top] = (struct frame){ callers[new].address, branch };
			new = callers[new].parent;
		}
	}
}

void task__follow_calls(struct task *task, const struct block *block, u64 next)
{
	bool call = flow__is_call(block->flow);

	if (!is_kernel_address(block->start)) {
		/* The frames of another stack that it switches to are not seen being called. */
		if (next)
			follow_program(task, call ? task->history.count : 0);
	} else if (call) {
		vec_push(&task->stack, block__end(block), task->history.count);
	} else if (block->flow >= FLOW_RET) {
		task->stack.nr--;
	}
}

struct task *task__new_idle(void)
{
	struct task *task = xzalloc(sizeof(*task));

	task->history.ring = xzalloc(HISTORY_SIZE * sizeof(*task->history.ring));
	return task;
}

/* With a @pid of 0, it leads a process of its own. */
static struct task *new_task(u32 pid)
{
	struct task *task = task__new_idle();

	task->tid = next_tid++;
	task->pid = pid ?: task->tid;
	task->loops = task->tid != FIRST_PID || opt.instructions || opt.trace_bytes || opt.samples;
	task->counters = xzalloc(opt.cpus * sizeof(*task->counters));
	for (u64 i = 0; i < opt.cpus; i++)
		counters__init(&task->counters[i]);
	/* "Children" are all processes but the first. */
	task->in_container = opt.container == CONTAINER_ALL ||
			     (opt.container == CONTAINER_CHILDREN && task->pid != FIRST_PID);
	if (opt.mode == MODE_PER_THREAD)
		task->ring = datafile__new_ring(-1, task->tid);
	return task;
}

/* Makes the task's stack look as if it had been switched out on its way to @pc. */
static void wake_new_task(struct task *task, u64 pc, u64 time)
{
	task->user_depth = task->stack.nr;
	vec_push(&task->stack, pc);
	vec_push(&task->stack, kernel__symbol("ret_from_fork"));
	sched__enqueue(task, &machine.cpus[task->tid % opt.cpus], time);
	machine.live_tasks++;
}

static void add_build_ids(const struct program *program)
{
	vec_for_each(map, &program->mappings)
		datafile__add_build_id(map);
}

void task__start_process(const struct program *program, const struct program *exec)
{
	struct task *task = new_task(0);

	for (u64 i = 1; i < opt.threads + opt.forks; i++)
		vec_push(&task->unborn, new_task(i < opt.threads ? task->pid : 0));
	if (((task->loops || task->unborn.nr) && !program->loop.end) || (exec && !exec->loop.end))
		die("a program cannot be repeated or copied unless it loops after its last mmap");

	task->family = task->pid;
	task->program = program;
	task->must_exec = true;
	task->next_exec = exec;
	add_build_ids(program);
	if (exec)
		add_build_ids(exec);
	record__comm((struct origin){ task->ring ?: machine.cpus->ring, task->pid, task->tid },
		     "perf-exec", false);
	wake_new_task(task, 0, machine.cpus->clock);
}

static void spawn(struct cpu *cpu, struct task *child)
{
	const struct task *parent = cpu->task;
	const struct span *loop = &parent->program->loop;

	child->family = parent->family;
	child->program = parent->program;
	child->at = parent->at;
	child->callers = parent->callers;
	while (child->nr_mapped < parent->nr_mapped)
		truth__mapping(child->tid, 0, &child->program->mappings.at[child->nr_mapped++]);
	if (child->pid != parent->pid) {
		child->next_exec = parent->next_exec;
		child->exec_time = cpu->clock + random_about(EXEC_AFTER_NS);
	}
	for (size_t i = 0; i < parent->user_depth; i++)
		vec_push(&child->stack, parent->stack.at[i].address);
	task__skip(child, random_below(MIN(loop->end - loop->first, MAX_SKIP)));

	record__fork(cpu__origin(cpu), child->pid, child->tid);
	wake_new_task(child, task__user_pc(child), cpu->clock + SWITCH_NS);
}

/* The address space changed at some point in this visit to the kernel. */
static void cut_at_entry(struct task *task)
{
	task->history.cut = MAX(task->history.cut, task->entry_branch);
}

static void do_exec(struct cpu *cpu)
{
	struct task *task = cpu->task;

	if (opt.lost_exec && task->nr_mapped)
		record__fill_ring(cpu__origin(cpu), opt.lost_exec);
	task->must_exec = false;
	task->exec_time = opt.forks ? NEVER : cpu->clock + random_about(4 * EXEC_AFTER_NS);
	task->at = task->before_signal = (struct cursor){};
	task->nr_mapped = task->user_depth = task->callers = 0;
	task->stack.nr = 1;
	cut_at_entry(task);
	record__comm(cpu__origin(cpu), basename(task->program->mappings.at->name), true);
}

/* The loader may map a file twice at one place, which changes no code. */
static bool replaces(const struct mapping *new, const struct mapping *old)
{
	return old->start < new->start + new->size && new->start < old->start + old->size &&
	       (strcmp(old->name, new->name) || old->start - old->offset != new->start - new->offset);
}

/* The addresses of the code that @map replaces no longer mean what they did. */
static void cut_through(struct history *history, const struct mapping *map)
{
	for (u64 i = history->count; i > history->cut && history->count - i < HISTORY_SIZE; i--) {
		const struct branch *branch = &history->ring[(i - 1) % HISTORY_SIZE];

		if (branch->from - map->start < map->size || branch->to - map->start < map->size)
			history->cut = i;
	}
}

static void do_mmaps(struct cpu *cpu)
{
	struct task *task = cpu->task;
	const struct mapping *maps = task->program->mappings.at;

	while (task->nr_mapped < task->program->mappings.nr &&
	       maps[task->nr_mapped].step <= task->at.step) {
		const struct mapping *map = &maps[task->nr_mapped++];

		for (const struct mapping *old = maps; old < map; old++) {
			if (replaces(map, old))
				cut_through(&task->history, map);
		}
		record__mmap(cpu__origin(cpu), map);
		truth__mapping(task->tid, cpu__origin(cpu).time, map);
	}
}

/* The handler that the program once ran for a real signal is run again, anywhere. */
static void do_signals(struct task *task)
{
	const struct span *handler = &task->program->handler;

	if (task->before_signal.step && task->at.step == handler->end && !task->at.done) {
		task->at = task->before_signal;
		task->before_signal.step = 0;
		task->stack.nr = task->depth_before_signal;
	} else if (opt.signals && handler->end && !task->step && task->at.step > handler->end &&
		   one_in(opt.signals)) {
		task->before_signal = task->at;
		task->depth_before_signal = task->stack.nr;
		/* If the program's own signal comes too, its handler has not begun, and has no frame. */
		if (task->stack.nr <= task->user_depth)
			vec_push(&task->stack, task__user_pc(task));
		task->at = (struct cursor){ handler->first };
	} else {
		return;
	}
	task->callers = task->program->stacks.at[task->at.step];
}

void task__do_work(struct cpu *cpu)
{
	struct task *task = cpu->task;
	struct frame resume;

	if (machine.stopping || task->at.step == task->program->steps.nr) {
		machine.stopping = task->dead = true;
		return;
	}
	if (!task->must_exec && task->next_exec && cpu->clock >= task->exec_time &&
	    task->entry == ENTRY_SYSCALL) {
		task->program = task->next_exec;
		task->next_exec = NULL;
		task->must_exec = true;
	}
	if (task->must_exec)
		do_exec(cpu);
	do_mmaps(cpu);
	if (task->at.step >= task->program->loop.first && task->at.step < task->program->loop.end &&
	    !task->before_signal.step) {
		vec_for_each(child, &task->unborn)
			spawn(cpu, *child);
		task->unborn.nr = 0;
	}

	/* Only the address to resume at lies on the user frames now. */
	resume = task->stack.at[--task->stack.nr];
	if (!task->before_signal.step)
		follow_program(task, 0);
	do_signals(task);
	task->user_depth = task->stack.nr;
	vec_push(&task->stack, task__user_pc(task), resume.branch);
	if (resume.address == task__user_pc(task))
		return;

	/* Trace of the kernel shows the jump to a handler, but not what became of the stack. */
	if (!in_history(cpu->kernel_pc))
		history__cut(&task->history);
	vec_for_each(frame, &task->stack)
		frame->branch = 0;
}
