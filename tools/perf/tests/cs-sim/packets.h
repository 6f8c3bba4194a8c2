/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The ETMv4 and ETE packet encoder. It picks the shortest form of each packet;
 * which packets to send, and when, is up to tracer.c.
 */
#ifndef SIM_PACKETS_H
#define SIM_PACKETS_H

#include "util.h"

#define PACKET_IGNORE	0x70

enum exception {
	EXCEPTION_CALL = 2,
	EXCEPTION_INSN_DEBUG = 6,
	EXCEPTION_INSN_FAULT = 11,
	EXCEPTION_DATA_FAULT = 12,
	EXCEPTION_IRQ = 14,
};

struct context {
	u8 level;
	bool has_vmid, has_cid;
	u32 id;
};

struct encoder {
	struct bytes out;
	u64 atoms;		/* not sent yet; the oldest is bit 0, and 1 is E */
	int nr_atoms;
	u64 addresses[3];	/* the last ones sent, newest first */
	int nr_addresses;
	u64 timestamp;
};

/* Atoms are held back to be packed. Any other packet sends them first. */
void packet__atom(struct encoder *e, bool executed);
void packet__flush_atoms(struct encoder *e);

/* An alignment sync and a Trace Info. A @cycle_threshold of 0 says that there are no counts. */
void packet__sync(struct encoder *e, u32 cycle_threshold);
void packet__trace_on(struct encoder *e);
void packet__overflow(struct encoder *e);
void packet__address(struct encoder *e, u64 address);
void packet__context(struct encoder *e, struct context context);
void packet__address_context(struct encoder *e, u64 address, struct context context);
/* With @is_target, @address also stands for the target of the branch before. */
void packet__exception(struct encoder *e, enum exception type, u64 address, bool is_target);
void packet__exception_return(struct encoder *e);
/* A negative @cycles leaves the count out. */
void packet__timestamp(struct encoder *e, u64 value, int cycles);
void packet__timestamp_marker(struct encoder *e);
void packet__cycle_count(struct encoder *e, u32 above_threshold);
void packet__unknown_cycle_count(struct encoder *e);

#endif /* SIM_PACKETS_H */
