// SPDX-License-Identifier: GPL-2.0
/*
 * work MODE [ROUNDS]: branchy code around one thing that real programs do.
 * The path is pseudo-random, so a stack from another time or thread differs.
 */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <err.h>
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define OPAQUE __attribute((noinline))
#define PAGE 4096

static __thread unsigned long seed = 1;
static long rounds = 2000;
static const char *self;
unsigned long sink;

static OPAQUE unsigned int next(void)
{
	seed = seed * 6364136223846793005UL + 1442695040888963407UL;
	return seed >> 33;
}

static int compare(const void *a, const void *b)
{
	return *(const int *)a - *(const int *)b;
}

OPAQUE void compute(int n)
{
	int values[64];

	values[0] = 0;
	for (int i = 0; i < n; i++)
		values[i] = next() % 1000;
	qsort(values, n, sizeof(*values), compare);
	sink += values[0];
}

static void *start_thread(void *body)
{
	seed = gettid();
	((void (*)(void))body)();
	return NULL;
}

static void in_threads(void (*body)(void), int n)
{
	pthread_t ids[n];

	for (int i = 0; i < n; i++) {
		if (pthread_create(&ids[i], NULL, start_thread, body))
			errx(1, "cannot start a thread");
	}
	for (int i = 0; i < n; i++)
		pthread_join(ids[i], NULL);
}

static void spin(void)
{
	for (long i = 0; i < rounds; i++)
		compute(40);
}

static void contend(void)
{
	static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

	for (long i = 0; i < rounds / 2; i++) {
		compute(8 + next() % 16);
		pthread_mutex_lock(&lock);
		compute(3);
		pthread_mutex_unlock(&lock);
		if (next() % 8 == 0)
			sched_yield();
		if (next() % 64 == 0)
			usleep(20);
	}
}

static void threads(void)
{
	in_threads(contend, 8);
}

static void serve(void)
{
	for (;;) {
		for (int i = 0; i < 10; i++)
			compute(20);
		usleep(300);
	}
}

/* Runs until it is killed. */
static void server(void)
{
	in_threads(serve, 3);
}

static void pool_member(void)
{
	static __thread char buf[100000];
	static int started, done;
	static sem_t jobs;
	int zero = open("/dev/zero", O_RDONLY), cpus = sysconf(_SC_NPROCESSORS_ONLN);

	if (__sync_fetch_and_add(&started, 1) >= cpus) {
		while (!sem_wait(&jobs))
			compute(2 + next() % 4);
	}
	for (long i = 0; i < rounds; i++) {
		sink += read(zero, buf, next() % sizeof(buf));
		sem_post(&jobs);
	}
	if (__sync_add_and_fetch(&done, 1) == cpus)
		exit(0);
}

/* Two workers wait on one semaphore, beside threads that are mostly in the kernel. */
static void pool(void)
{
	in_threads(pool_member, sysconf(_SC_NPROCESSORS_ONLN) + 2);
}

static void churn(void)
{
	long generations = rounds;

	rounds = 30;
	while (generations--)
		in_threads(spin, 8);
}

static void spin_and_exec(void)
{
	spin();
	execlp(self, self, "spin", "500", NULL);
	err(1, "%s", self);
}

static void thread_exec(void)
{
	in_threads(spin_and_exec, 1);
}

static void syscalls(void)
{
	for (long i = 0; i < rounds * 10; i++) {
		compute(next() % 5);
		getppid();
	}
}

static void vdso(void)
{
	struct timespec now;

	for (long i = 0; i < rounds * 20; i++) {
		compute(3);
		clock_gettime(CLOCK_MONOTONIC, &now);
	}
}

static void change_name(void)
{
	for (long i = 0; i < rounds; i++) {
		compute(30);
		if (i % 4 == 0)
			prctl(PR_SET_NAME, "renamed");
	}
}

/* Runs the code of binfmt_misc.ko. */
static void module(void)
{
	char byte;

	for (long i = 0; i < rounds * 3; i++) {
		int file = open("/proc/sys/fs/binfmt_misc/status", O_RDONLY);

		compute(5);
		if (read(file, &byte, 1) != 1)
			err(1, "binfmt_misc");
		close(file);
	}
}

static void *map(size_t size, int protection)
{
	void *memory = mmap(NULL, size, protection, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (memory == MAP_FAILED)
		err(1, "mmap");
	return memory;
}

static void faults(void)
{
	for (long i = 0; i < rounds; i++) {
		char *memory = map(4 * PAGE, PROT_READ | PROT_WRITE);

		for (int page = 0; page < 4; page++) {
			compute(8);
			memory[page * PAGE] = 1;
		}
		munmap(memory, 4 * PAGE);
	}
}

static void handler(int number)
{
	compute(6);
}

static void signals(void)
{
	struct itimerval often = { .it_interval.tv_usec = 70, .it_value.tv_usec = 70 };

	signal(SIGALRM, handler);
	signal(SIGUSR1, handler);
	setitimer(ITIMER_REAL, &often, NULL);
	for (long i = 0; i < rounds; i++) {
		compute(30);
		if (i % 4 == 0)
			raise(SIGUSR1);
	}
}

static void migrate(void)
{
	cpu_set_t set;

	for (long i = 0; i < rounds; i++) {
		compute(12);
		CPU_ZERO(&set);
		CPU_SET(i % sysconf(_SC_NPROCESSORS_ONLN), &set);
		sched_setaffinity(0, sizeof(set), &set);
	}
}

static void pingpong(void)
{
	int up[2], down[2];
	char byte = 0;
	bool child;

	if (pipe(up) || pipe(down))
		err(1, "pipe");
	child = !fork();
	seed = getpid();
	for (long i = 0; i < rounds; i++) {
		sink += write(child ? up[1] : down[1], &byte, 1);
		compute(next() % 10);
		sink += read(child ? down[0] : up[0], &byte, 1);
	}
	wait(NULL);
}

static void forks(void)
{
	for (long i = 0; i < rounds / 20; i++) {
		if (!fork()) {
			seed = getpid();
			for (int j = 0; j < 20; j++)
				compute(30);
			_exit(0);
		}
		compute(30);
		wait(NULL);
	}
}

/* Two libraries take turns at one address. */
static void libraries(void)
{
	static char data[30000];

	for (long i = 0; i < rounds / 20; i++) {
		void *library = dlopen(i & 1 ? "libz.so.1" : "liblzma.so.5", RTLD_NOW);
		long (*adler)(long sum, void *data, long size);
		long (*crc)(void *data, long size, long sum);

		if (!library)
			errx(1, "%s", dlerror());
		adler = dlsym(library, "adler32");
		crc = dlsym(library, "lzma_crc32");
		sink += i & 1 ? adler(1, data, sizeof(data)) : crc(data, sizeof(data), 0);
		dlclose(library);
	}
}

static void jit(void)
{
	/* subs x0, x0, #1; b.ne .-4; ret */
	static const uint32_t countdown[] = { 0xf1000400, 0x54ffffe1, 0xd65f03c0 };
	char *code = map(PAGE, PROT_READ | PROT_WRITE | PROT_EXEC);

	memcpy(code, countdown, sizeof(countdown));
	__builtin___clear_cache(code, code + sizeof(countdown));
	for (long i = 0; i < rounds; i++) {
		compute(20);
		((void (*)(long))code)(1 + next() % 300);
	}
}

static const struct mode {
	const char *name;
	void (*run)(void);
} modes[] = {
	{ "churn", churn },
	{ "dlopen", libraries },
	{ "faults", faults },
	{ "fork", forks },
	{ "jit", jit },
	{ "migrate", migrate },
	{ "module", module },
	{ "pingpong", pingpong },
	{ "pool", pool },
	{ "rename", change_name },
	{ "server", server },
	{ "signals", signals },
	{ "spin", spin },
	{ "syscalls", syscalls },
	{ "thread-exec", thread_exec },
	{ "threads", threads },
	{ "vdso", vdso },
	{}
};

int main(int argc, char **argv)
{
	self = argv[0];
	if (argc > 2)
		rounds = atol(argv[2]);
	for (const struct mode *mode = modes; argc > 1 && mode->name; mode++) {
		if (!strcmp(argv[1], mode->name)) {
			mode->run();
			return 0;
		}
	}
	errx(2, "name one of the modes in work.c");
}
