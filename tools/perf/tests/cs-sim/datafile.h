/* SPDX-License-Identifier: GPL-2.0 */
/* perf record's side: it owns the rings, and copies them into a perf.data. */
#ifndef SIM_DATAFILE_H
#define SIM_DATAFILE_H

#include "image.h"
#include "sink.h"

#define KERNEL_RELEASE "7.3.0-sim"

/* The ID that old kernels give a CPU's trace, and that perf always records. */
static inline u8 legacy_trace_id(int cpu)
{
	return 0x10 + 2 * (cpu % 48);
}

/* One of @cpu and @tid is -1. All rings are made before the file is opened. */
struct ring *datafile__new_ring(int cpu, int tid);
struct ring *datafile__first_ring(void);
void datafile__open(void);
/* Lists a file in the header's table of build IDs. */
void datafile__add_build_id(const struct mapping *map);
/* Empties every ring into the file. */
void datafile__round(void);
void datafile__close(void);

#endif /* SIM_DATAFILE_H */
