/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A binary's counts as the text that each consumer reads.
 */
#ifndef __PERF_CS_FORMATS_H
#define __PERF_CS_FORMATS_H

#include <stdio.h>

struct cs_binary;

/* For perf2bolt --pa. */
void cs_format__bolt(FILE *out, const struct cs_binary *binary);

/* For llvm-profgen --unsymbolized-profile. */
void cs_format__llvm(FILE *out, const struct cs_binary *binary);

/* For AutoFDO's --profiler=text. */
void cs_format__autofdo(FILE *out, const struct cs_binary *binary);

#endif /* __PERF_CS_FORMATS_H */
