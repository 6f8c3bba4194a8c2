// SPDX-License-Identifier: GPL-2.0
/*
 * jumps ROUNDS MODE...: leaves functions in each way but by returning from them.
 * Build it with -fexceptions. The emulated machine runs it too.
 */
#include <setjmp.h>
#include <signal.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <ucontext.h>
#include <unistd.h>
#include <unwind.h>

#define OPAQUE		__attribute__((__noipa__))
/* The empty statement after a call keeps it from being a tail call. */
#define CALL(call)	do { call; asm volatile(""); } while (0)

#define SA_RESTORER	0x04000000
#define NR_LEVELS	3
#define NR_TURNS	3

/* The truth tells stacks apart by their distance. */
#define STACK_SIZE	(2 << 20)

static unsigned int state = 1, total;

static OPAQUE unsigned int next_value(void)
{
	state = state * 1103515245 + 12345;
	return state >> 16;
}

static OPAQUE void work(void)
{
	for (int i = 8 + next_value() % 16; i; i--)
		total += next_value();
}

static OPAQUE void descend(int depth, void (*then)(void))
{
	work();
	if (depth)
		CALL(descend(depth - 1, then));
	else
		CALL(then());
}

static sigjmp_buf places[NR_LEVELS];

static OPAQUE void leave(void)
{
	siglongjmp(places[0], 1);
}

static OPAQUE void run_longjmp(void)
{
	if (!sigsetjmp(places[0], 0))
		descend(2, leave);
	CALL(work());
}

static OPAQUE void leave_to_any(void)
{
	siglongjmp(places[next_value() % NR_LEVELS], 1);
}

/* The trace of a jump to one level is that of a jump to any other. */
static OPAQUE void nest(int level)
{
	if (!sigsetjmp(places[level], 0)) {
		if (level + 1 < NR_LEVELS)
			nest(level + 1);
		else
			descend(1, leave_to_any);
	}
	CALL(work());
}

static OPAQUE void run_recursion(void)
{
	nest(0);
	CALL(descend(4, work));
}

static struct _Unwind_Exception forced;

static void clean_up(int *unused)
{
	CALL(work());
}

static _Unwind_Reason_Code stop(int version, _Unwind_Action actions, _Unwind_Exception_Class class,
				struct _Unwind_Exception *exception,
				struct _Unwind_Context *context, void *outermost)
{
	if (_Unwind_GetCFA(context) > (_Unwind_Word)outermost)
		leave();
	return _URC_NO_REASON;
}

/* As when a thread is cancelled, the unwinder lands in each frame that has to clean up. */
static OPAQUE void guard(int depth, void *outermost)
{
	int guarded __attribute__((__cleanup__(clean_up))) = 0;

	if (depth)
		guard(depth - 1, outermost);
	else
		_Unwind_ForcedUnwind(&forced, stop, outermost);
}

static OPAQUE void run_unwind(void)
{
	if (!sigsetjmp(places[0], 0))
		guard(2, __builtin_frame_address(0));
	CALL(work());
}

/* Under qemu-user, the usual way back from a handler is code that is in no file. */
void return_from_signal(void);
asm(".type return_from_signal, %function\n"
	"return_from_signal: mov x8, #139; svc #0\n"
	".size return_from_signal, . - return_from_signal");

static void handle(int number, void (*handler)(int, siginfo_t *, void *), int flags)
{
	struct sigaction action = { .sa_sigaction = handler, .sa_flags = SA_SIGINFO | flags };

	if (!getenv("JUMPS_VDSO")) {
		action.sa_flags |= SA_RESTORER;
		action.sa_restorer = return_from_signal;
	}
	sigaction(number, &action, NULL);
}

static void on_signal(int number, siginfo_t *info, void *context)
{
	CALL(descend(1, work));
}

static OPAQUE void signal_self(void)
{
	CALL(kill(getpid(), SIGUSR1));
}

static void on_outer_signal(int number, siginfo_t *info, void *context)
{
	CALL(descend(1, signal_self));
}

static OPAQUE void run_signals(void)
{
	handle(SIGUSR2, on_outer_signal, 0);
	kill(getpid(), SIGUSR2);
	CALL(work());
}

static void on_fatal_signal(int number, siginfo_t *info, void *context)
{
	CALL(descend(1, leave));
}

static OPAQUE void run_siglongjmp(void)
{
	handle(SIGUSR2, on_fatal_signal, SA_ONSTACK);
	if (!sigsetjmp(places[0], 1))
		kill(getpid(), SIGUSR2);
	CALL(work());
}

static OPAQUE void run_altstack(void)
{
	static char stack[STACK_SIZE];

	sigaltstack(&(stack_t){ .ss_sp = stack, .ss_size = STACK_SIZE }, NULL);
	handle(SIGUSR2, on_outer_signal, SA_ONSTACK);
	kill(getpid(), SIGUSR2);
	CALL(run_siglongjmp());
}

/* Signals at any instruction. */
static OPAQUE void run_timer(void)
{
	struct itimerval often = { { 0, 100 }, { 0, 100 } };
	static int started;

	if (!started++) {
		handle(SIGALRM, on_outer_signal, 0);
		setitimer(ITIMER_REAL, &often, NULL);
	}
	CALL(descend(8, work));
}

static void skip_fault(int number, siginfo_t *info, void *context)
{
	mcontext_t *registers = &((ucontext_t *)context)->uc_mcontext;

	work();
	registers->pc += registers->regs[0];
}

static OPAQUE void fault(long distance)
{
	asm volatile("mov x0, %0; ldr x0, [x0]; nop; nop" : : "r"(distance) : "x0");
	CALL(work());
}

/* The handler resumes at the next instruction, and then further on. */
static OPAQUE void run_faults(void)
{
	handle(SIGSEGV, skip_fault, 0);
	fault(4);
	fault(12);
	CALL(descend(4, work));
}

/*
 * Three coroutines take turns, the first on the thread's own stack. They all switch at
 * one place, which each reaches by calls of its own. So a stale stack would seem to fit.
 */
static struct ring {
	char stacks[NR_TURNS][STACK_SIZE];	/* first, to be as aligned as the contexts */
	void (*transfer)(struct ring *ring, int from, int to);
	int turn;
	bool started[NR_TURNS];
	ucontext_t contexts[NR_TURNS];
	sigjmp_buf places[NR_TURNS];
	void *stack_pointers[NR_TURNS];
} *ring;

static OPAQUE void pass(void)
{
	int from = ring->turn;

	ring->turn = (from + 1) % NR_TURNS;
	ring->transfer(ring, from, ring->turn);
	CALL(work());
}

static OPAQUE void coroutine(void)
{
	for (int depth = ring->turn;;)
		descend(depth, pass);
}

static ucontext_t *context_of(struct ring *ring, int nr)
{
	ucontext_t *context = &ring->contexts[nr];

	if (nr && !ring->started[nr]) {
		ring->started[nr] = true;
		getcontext(context);
		context->uc_stack = (stack_t){ .ss_sp = ring->stacks[nr], .ss_size = STACK_SIZE };
		makecontext(context, coroutine, 0);
	}
	return context;
}

static void by_context(struct ring *ring, int from, int to)
{
	CALL(swapcontext(&ring->contexts[from], context_of(ring, to)));
}

/* As coroutine libraries do it: keeps the registers on one stack, and returns on the other. */
void switch_stacks(void **from, void *to);
asm(".type switch_stacks, %function\n"
	"switch_stacks: stp x29, x30, [sp, #-96]!\n"
	"stp x19, x20, [sp, #16]; stp x21, x22, [sp, #32]; stp x23, x24, [sp, #48]\n"
	"stp x25, x26, [sp, #64]; stp x27, x28, [sp, #80]\n"
	"mov x2, sp; str x2, [x0]; mov sp, x1\n"
	"ldp x19, x20, [sp, #16]; ldp x21, x22, [sp, #32]; ldp x23, x24, [sp, #48]\n"
	"ldp x25, x26, [sp, #64]; ldp x27, x28, [sp, #80]\n"
	"ldp x29, x30, [sp], #96; ret\n"
	".size switch_stacks, . - switch_stacks");

static void by_return(struct ring *ring, int from, int to)
{
	if (!ring->stack_pointers[to]) {
		void **frame = (void **)(ring->stacks[to] + STACK_SIZE - 96);

		frame[1] = coroutine;
		ring->stack_pointers[to] = frame;
	}
	CALL(switch_stacks(&ring->stack_pointers[from], ring->stack_pointers[to]));
}

static void by_longjmp(struct ring *ring, int from, int to)
{
	bool started = ring->started[to];

	ring->started[from] = true;
	if (sigsetjmp(ring->places[from], 0))
		return;
	if (started)
		siglongjmp(ring->places[to], 1);
	setcontext(context_of(ring, to));
}

#define RING(name, how)								\
	static void run_##name(void)						\
	{									\
		static struct ring own;						\
										\
		ring = &own;							\
		ring->transfer = how;						\
		CALL(pass());							\
	}

RING(contexts, by_context)
RING(switch, by_return)
RING(yield, by_longjmp)

static const struct mode {
	const char *name;
	void (*run)(void);
} modes[] = {
#define MODE(name) { #name, run_##name }
	MODE(longjmp), MODE(recursion), MODE(unwind), MODE(signals), MODE(siglongjmp),
	MODE(contexts), MODE(switch), MODE(yield),
	/* The simulator cannot capture these. */
	MODE(altstack), MODE(timer), MODE(faults),
	{}
};

static OPAQUE void run(const char *name)
{
	const struct mode *mode = modes;

	while (strcmp(mode->name, name)) {
		if (!(++mode)->name)
			exit(2);
	}
	CALL(mode->run());
}

int main(int argc, char **argv)
{
	handle(SIGUSR1, on_signal, 0);
	signal_self();
	for (int rounds = argc > 1 ? atoi(argv[1]) : 0; rounds; rounds--) {
		for (int i = 2; i < argc; i++)
			run(argv[i]);
		total += getppid();
	}
	return 0;
}
