/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A scan reads what trace says without the code: who ran, when, and where each
 * exception was taken. It borrows the bytes, and a copy of it is a saved position.
 */
#ifndef __PERF_ETM_SCAN_H
#define __PERF_ETM_SCAN_H

#include "packet.h"

enum etm_sign_type {
	ETM_SIGN_CONTEXT,
	ETM_SIGN_TIMESTAMP,
	ETM_SIGN_EXCEPTION,
	ETM_SIGN_TRACE_ON,
	ETM_SIGN_OVERFLOW,
};

/**
 * struct etm_sign - one thing that a scan found.
 * @type: what.
 * @pos: the offset of its packet.
 * @context: the latest.
 * @ticks: the latest timestamp.
 * @address: an exception's return address.
 * @exception: its enum etm_exception.
 * @ran: atoms have come since the sign before.
 */
struct etm_sign {
	enum etm_sign_type type;
	size_t pos;
	struct etm_context context;
	u64 ticks;
	u64 address;
	u8 exception;
	bool ran;
};

/**
 * struct etm_scan - a position in the trace.
 * @bytes: where it began.
 * @parser: where it is.
 * @marked: the next timestamp has been given, at its marker.
 * @damaged: the scan ended at bytes that are not trace.
 */
struct etm_scan {
	const u8 *bytes;
	struct etm_parser parser;
	bool marked;
	bool damaged;
};

/* @bytes must start at a sync point. */
void etm_scan__init(struct etm_scan *scan, const struct etm_unit *unit, const u8 *bytes,
		    size_t size);

/* Returns false if there is no more. */
bool etm_scan__next(struct etm_scan *scan, struct etm_sign *sign);

/* The last sign was a Trace On. Whether it is at an address of the kernel's, and no vector. */
bool etm_scan__resumes_midway(const struct etm_scan *scan);

/* Whether no whole packet, of any kind, follows the last sign. */
bool etm_scan__at_end(const struct etm_scan *scan);

#endif /* __PERF_ETM_SCAN_H */
