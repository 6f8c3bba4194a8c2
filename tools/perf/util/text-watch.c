// SPDX-License-Identifier: GPL-2.0
#include "text-watch.h"

#include <sys/mman.h>
#include <unistd.h>
#include <internal/lib.h>
#include <linux/hw_breakpoint.h>
#include <linux/kernel.h>
#include <linux/perf_event.h>
#include <linux/ring_buffer.h>
#include <linux/sizes.h>
#include <perf/cpumap.h>

#include "../perf-sys.h"

/* For each CPU. It holds some 2,700 patches: any number of static keys, but not all of ftrace. */
#define RING_SIZE	SZ_64K

static int watch_cpu(struct text_watch *watch, u64 function, int nr)
{
	struct perf_event_attr attr = {
		.size		  = sizeof(attr),
		.type		  = PERF_TYPE_BREAKPOINT,
		.bp_type	  = HW_BREAKPOINT_X,
		.bp_addr	  = function,
		.bp_len		  = HW_BREAKPOINT_LEN_4,
		.sample_period	  = 1,
		.sample_type	  = PERF_SAMPLE_REGS_INTR,
		.sample_regs_intr = 1,		/* x0 */
		.exclude_user	  = 1,
	};
	struct text_watch_cpu cpu = {};
	int err;

	if (etm_array__reserve(&watch->cpus, 1))
		return -ENOMEM;

	cpu.fd = sys_perf_event_open(&attr, /*pid=*/-1, nr, /*group_fd=*/-1, PERF_FLAG_FD_CLOEXEC);
	if (cpu.fd < 0)
		return -errno;

	cpu.ring = mmap(NULL, page_size + RING_SIZE, PROT_READ | PROT_WRITE, MAP_SHARED, cpu.fd, 0);
	if (cpu.ring != MAP_FAILED)
		return etm_array__add(&watch->cpus, cpu);

	err = -errno;
	close(cpu.fd);
	return err;
}

int text_watch__start(struct text_watch *watch, u64 function)
{
	struct perf_cpu_map *cpus = perf_cpu_map__new_online_cpus();
	int err = cpus ? 0 : -ENOMEM;

	for (unsigned int i = 0; !err && i < perf_cpu_map__nr(cpus); i++)
		err = watch_cpu(watch, function, perf_cpu_map__cpu(cpus, i).cpu);
	perf_cpu_map__put(cpus);
	return err;
}

void text_watch__exit(struct text_watch *watch)
{
	etm_array__for_each(&watch->cpus, cpu) {
		munmap(cpu->ring, page_size + RING_SIZE);
		close(cpu->fd);
	}
	etm_array__free(&watch->cpus);
}

static const void *ring_at(const struct text_watch_cpu *cpu, u64 offset)
{
	return (const char *)cpu->ring + page_size + offset % RING_SIZE;
}

bool text_watch__read(struct text_watch *watch, void (*patched)(void *data, u64 address),
		      void *data)
{
	bool complete = true;

	etm_array__for_each(&watch->cpus, cpu) {
		u64 count = 0, head, at = cpu->ring->data_tail;

		complete &= readn(cpu->fd, &count, sizeof(count)) == sizeof(count);
		for (head = ring_buffer_read_head(cpu->ring); at < head;) {
			const struct perf_event_header *header = ring_at(cpu, at);

			at += header->size;
			if (header->type == PERF_RECORD_SAMPLE) {
				patched(data, *(const u64 *)ring_at(cpu, at - sizeof(u64)));
				cpu->hits++;
			}
		}
		ring_buffer_write_tail(cpu->ring, head);
		complete &= cpu->hits >= count;
		cpu->hits = max(cpu->hits, count);
	}
	return complete;
}
