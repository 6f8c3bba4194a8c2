// SPDX-License-Identifier: GPL-2.0
/* lockstep ROUNDS: two processes on two CPUs, which go to sleep at nearly the same time. */
#define _GNU_SOURCE
#include <err.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

/* Long enough that neither wakes before the other sleeps. */
#define SLEEP_US 200

int main(int argc, char **argv)
{
	atomic_long *arrived = mmap(NULL, sizeof(*arrived), PROT_READ | PROT_WRITE,
				    MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	long rounds = argc == 2 ? atol(argv[1]) : 0;
	cpu_set_t cpus;
	pid_t child;

	if (rounds <= 0)
		errx(1, "usage: lockstep ROUNDS");
	child = fork();
	if (arrived == MAP_FAILED || child < 0)
		err(1, "cannot start");

	CPU_ZERO(&cpus);
	CPU_SET(!child, &cpus);
	if (sched_setaffinity(0, sizeof(cpus), &cpus))
		err(1, "cannot move to CPU %d", !child);

	srand(getpid());
	for (long round = 1; round <= rounds; round++) {
		getppid();
		for (++*arrived; *arrived < 2 * round;)
			;
		/* Over the rounds, one meets the other at every point on its way to sleep. */
		for (int delay = rand() % 100; delay--;)
			rand();
		usleep(SLEEP_US);
	}
	wait(NULL);
	return 0;
}
