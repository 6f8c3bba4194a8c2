// SPDX-License-Identifier: GPL-2.0
#include "text-watch.h"

#include <sys/mman.h>
#include <unistd.h>
#include <internal/lib.h>
#include <linux/bits.h>
#include <linux/hw_breakpoint.h>
#include <linux/kernel.h>
#include <linux/perf_event.h>
#include <linux/ring_buffer.h>
#include <linux/sizes.h>
#include <perf/cpumap.h>

#include "../perf-sys.h"
#include "etm-decoder/a64.h"

/* For each breakpoint. It holds 2,048 hits: any number of static keys, but not all of ftrace. */
#define RING_SIZE	SZ_64K

struct hit {
	struct perf_event_header header;
	u64 abi, x0, x2;
};

struct reading {
	u64 hits, time_enabled;
};

static int set_breakpoint(struct text_watch *watch, u64 function, bool has_size, int cpu)
{
	struct perf_event_attr attr = {
		.size		  = sizeof(attr),
		.type		  = PERF_TYPE_BREAKPOINT,
		.bp_type	  = HW_BREAKPOINT_X,
		.bp_addr	  = function,
		.bp_len		  = HW_BREAKPOINT_LEN_4,
		.sample_period	  = 1,
		.sample_type	  = PERF_SAMPLE_REGS_INTR,
		.sample_regs_intr = BIT(0) | BIT(2),
		.read_format	  = PERF_FORMAT_TOTAL_TIME_ENABLED,
		.exclude_user	  = 1,
	};
	struct text_breakpoint new = { .has_size = has_size };
	int err;

	if (etm_array__reserve(&watch->breakpoints, 1))
		return -ENOMEM;

	new.fd = sys_perf_event_open(&attr, /*pid=*/-1, cpu, /*group_fd=*/-1, PERF_FLAG_FD_CLOEXEC);
	if (new.fd < 0)
		return -errno;

	new.ring = mmap(NULL, page_size + RING_SIZE, PROT_READ | PROT_WRITE, MAP_SHARED, new.fd, 0);
	if (new.ring != MAP_FAILED)
		return etm_array__add(&watch->breakpoints, new);

	err = -errno;
	close(new.fd);
	return err;
}

int text_watch__start(struct text_watch *watch, u64 patcher, u64 loader)
{
	struct perf_cpu_map *cpus = perf_cpu_map__new_online_cpus();
	int err = !patcher ? -ENOENT : cpus ? 0 : -ENOMEM;

	while (!err && watch->nr_cpus < perf_cpu_map__nr(cpus)) {
		int cpu = perf_cpu_map__cpu(cpus, watch->nr_cpus++).cpu;

		err = set_breakpoint(watch, patcher, /*has_size=*/false, cpu);
		if (!err && loader)
			err = set_breakpoint(watch, loader, /*has_size=*/true, cpu);
	}
	perf_cpu_map__put(cpus);
	if (err)
		text_watch__exit(watch);
	return err;
}

void text_watch__exit(struct text_watch *watch)
{
	etm_array__for_each(&watch->breakpoints, breakpoint) {
		munmap(breakpoint->ring, page_size + RING_SIZE);
		close(breakpoint->fd);
	}
	etm_array__free(&watch->breakpoints);
	watch->nr_cpus = 0;
}

static struct reading read_counter(const struct text_breakpoint *breakpoint)
{
	struct reading reading;

	if (readn(breakpoint->fd, &reading, sizeof(reading)) != sizeof(reading))
		return (struct reading){};
	return reading;
}

/* A CPU that goes offline loses its breakpoints for good, whose time then stands still. */
static bool watches_every_cpu(const struct text_watch *watch)
{
	etm_array__for_each(&watch->breakpoints, breakpoint) {
		u64 before = read_counter(breakpoint).time_enabled;

		usleep(1);
		if (read_counter(breakpoint).time_enabled == before)
			return false;
	}
	return sysconf(_SC_NPROCESSORS_ONLN) <= (long)watch->nr_cpus;
}

static const void *ring_at(const struct text_breakpoint *breakpoint, u64 offset)
{
	return (const char *)breakpoint->ring + page_size + offset % RING_SIZE;
}

/* Returns false if the ring did not hold every hit. */
static bool read_hits(struct text_breakpoint *breakpoint, text_written_t written, void *data)
{
	u64 count = read_counter(breakpoint).hits, at = breakpoint->ring->data_tail;
	u64 head = ring_buffer_read_head(breakpoint->ring);
	bool complete;

	while (at < head) {
		const struct perf_event_header *header = ring_at(breakpoint, at);
		const u64 *address = ring_at(breakpoint, at + offsetof(struct hit, x0));
		const u64 *size = ring_at(breakpoint, at + offsetof(struct hit, x2));

		if (header->type == PERF_RECORD_SAMPLE) {
			written(data, *address, breakpoint->has_size ? *size : A64_INSN_SIZE);
			breakpoint->hits++;
		}
		at += header->size;
	}
	ring_buffer_write_tail(breakpoint->ring, head);
	complete = breakpoint->hits >= count;
	breakpoint->hits = max(breakpoint->hits, count);
	return complete;
}

enum text_watch_result text_watch__read(struct text_watch *watch, text_written_t written,
					void *data)
{
	bool complete = true;

	if (!watch->nr_cpus)
		return TEXT_WATCH_NOT_STARTED;

	etm_array__for_each(&watch->breakpoints, breakpoint)
		complete &= read_hits(breakpoint, written, data);
	if (!watches_every_cpu(watch))
		return TEXT_WATCH_HOTPLUG;
	return complete ? TEXT_WATCH_COMPLETE : TEXT_WATCH_OVERRUN;
}
