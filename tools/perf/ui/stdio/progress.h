/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Progress for commands that have no browser: one line on stderr, if that is a terminal,
 * once the command has run for two seconds.
 */
#ifndef __PERF_UI_STDIO_PROGRESS_H
#define __PERF_UI_STDIO_PROGRESS_H

/* Call it before a pager takes over stderr. A browser that starts later shows its own. */
void stdio_progress__init(void);

/* A message is about to be printed. Erase the line, which comes back with the next update. */
void stdio_progress__erase(void);

/* Results are about to be printed. If they go to a terminal, they are progress enough. */
void stdio_progress__yield(void);

#endif /* __PERF_UI_STDIO_PROGRESS_H */
