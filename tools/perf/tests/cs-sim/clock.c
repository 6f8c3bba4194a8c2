// SPDX-License-Identifier: GPL-2.0
#include <time.h>
#include "clock.h"
#include "options.h"

#define MILLION			1000000
/* sched_clock starts a little before the kernel keeps time, and NTP does not steer it. */
#define MONOTONIC_BEHIND_NS	31415926
#define NTP_PPM			40
#define BOOT_DATE_NS		1700000000000000000ULL

struct trace_clock clock__for_sink(u64 index)
{
	struct trace_clock clock = { opt.clock_rate, opt.clock_origin };

	if (!opt.offset_sink || opt.offset_sink == index + 1)
		clock.offset = opt.clock_offset;
	if (opt.clock_per_sink && index) {
		clock.rate *= (double)random_about(MILLION) / MILLION;
		clock.origin += random_below(BIT(40));
	}
	return clock;
}

u64 clock__ticks(const struct trace_clock *clock, u64 now)
{
	double elapsed = now - BOOT_TIME_NS;
	u64 ticks;

	if (opt.clock_stopped)
		return 0;
	if (!clock->rate)
		return (now + clock->offset) / opt.clock_ns;

	elapsed += opt.clock_drift / MILLION * elapsed / MILLION * elapsed / 2;
	ticks = clock->origin + (u64)(elapsed * clock->rate);
	return (ticks - ticks % opt.clock_step) & (UINT64_MAX >> (64 - opt.clock_bits));
}

static u64 monotonic(u64 now)
{
	return now - MONOTONIC_BEHIND_NS + now * NTP_PPM / MILLION;
}

u64 clock__time_of_day(u64 now)
{
	return BOOT_DATE_NS + monotonic(now);
}

u64 clock__record_time(u64 now)
{
	if (opt.sample_clock == SAMPLE_CLOCK_PERF)
		return now;
	return opt.sample_clock == SAMPLE_CLOCK_MONOTONIC ? monotonic(now) : clock__time_of_day(now);
}

int clock__id(void)
{
	return opt.sample_clock == SAMPLE_CLOCK_MONOTONIC ? CLOCK_MONOTONIC : CLOCK_REALTIME;
}
