// SPDX-License-Identifier: GPL-2.0
/*
 * A workload with a bit of every kind of control flow: calls, recursion, a
 * jump table, function pointers, the PLT, system calls and a signal. It works
 * with one library for a while, and then with another in its place.
 */
#include <dlfcn.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#define OPAQUE		__attribute__((__noipa__))
#define SA_RESTORER	0x04000000
#define NR_VALUES	12

static unsigned int state = 1, total;

static OPAQUE unsigned int next_value(void)
{
	state = state * 1103515245 + 12345;
	return state >> 16;
}

static OPAQUE unsigned int fibonacci(unsigned int n)
{
	return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}

static OPAQUE unsigned int interpret(unsigned int steps)
{
	static const void * const operations[] = { &&add, &&shift, &&flip, &&call };
	unsigned int value = 0;

next:
	if (!steps--)
		return value;
	goto *operations[next_value() % 4];
add:
	value += steps;
	goto next;
shift:
	value <<= 1;
	goto next;
flip:
	value = ~value;
	goto next;
call:
	value += fibonacci(value % 4);
	goto next;
}

static OPAQUE int compare(const void *a, const void *b)
{
	return *(const int *)a - *(const int *)b;
}

static OPAQUE unsigned int sort_values(void)
{
	int values[NR_VALUES];

	for (int i = 0; i < NR_VALUES; i++)
		values[i] = next_value();
	qsort(values, NR_VALUES, sizeof(*values), compare);
	return values[0];
}

static OPAQUE void work_with(const char *name, int rounds)
{
	void *library = dlopen(name, RTLD_NOW);
	unsigned int (*plugin_run)(unsigned int value);

	if (!library)
		exit(1);
	plugin_run = dlsym(library, "plugin_run");
	while (rounds--) {
		total += fibonacci(4 + next_value() % 6);
		total += interpret(20 + next_value() % 30);
		total += sort_values();
		for (int i = 0; i < 4; i++)
			total += plugin_run(next_value());
		total += getppid();
	}
	dlclose(library);
}

static void on_signal(int number)
{
	total += fibonacci(number);
}

/* The usual way back from a handler is code that is in no file. */
void return_from_signal(void);
asm(".type return_from_signal, %function\n"
	"return_from_signal: mov x8, #139; svc #0\n"
	".size return_from_signal, . - return_from_signal");

int main(void)
{
	struct {
		void (*handler)(int number);
		unsigned long flags;
		void (*restorer)(void);
		unsigned long mask;
	} action = { on_signal, SA_RESTORER, return_from_signal };

	syscall(SYS_rt_sigaction, SIGUSR1, &action, NULL, sizeof(action.mask));
	kill(getpid(), SIGUSR1);
	work_with("/usr/lib/libfirst.so", 30);
	work_with("/usr/lib/libsecond.so", 150);
	return 0;
}
