// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <termios.h>
#include <unistd.h>
#include <linux/kernel.h>
#include <linux/time64.h>

#include "ui/progress.h"
#include "util/debug.h"
#include "util/time-utils.h"
#include "progress.h"

#define DELAY		(2ULL * NSEC_PER_SEC)
#define INTERVAL	(100ULL * NSEC_PER_MSEC)

/* Tasks nest. The one on show keeps the line until it has been silent for this long. */
#define PATIENCE	(5 * INTERVAL)

/* The usual 16 steps could be minutes apart. */
#define NR_STEPS	4096

/**
 * struct progress_line - the state of the line.
 * @fd: the terminal, or -1.
 * @shares_stdout: results go to a terminal too.
 * @due: when the line is next to be drawn.
 * @task: what it shows, only to compare.
 * @width: how much of it is on the screen.
 */
static struct progress_line {
	int fd;
	bool shares_stdout;
	u64 due;
	const struct ui_progress *task;
	int width;
} line = { .fd = -1 };

/* Not in the background, nor while a pager or another full-screen program reads the keys. */
static bool has_terminal(void)
{
	pid_t foreground = tcgetpgrp(line.fd);
	struct termios mode;

	return (foreground <= 0 || foreground == getpgrp()) &&
	       !tcgetattr(line.fd, &mode) && (mode.c_lflag & ICANON);
}

/* Spaces erase on any terminal. The cursor goes back, so that other text starts a line. */
static void draw(const char *text)
{
	if (has_terminal())
		dprintf(line.fd, "%-*s\r", line.width, text);
	line.width = strlen(text);
}

void stdio_progress__erase(void)
{
	if (line.width)
		draw("");
}

void stdio_progress__yield(void)
{
	if (!line.shares_stdout)
		return;

	stdio_progress__erase();
	line.due = UINT64_MAX;
}

static void start_task(struct ui_progress *p)
{
	p->step = p->total / NR_STEPS ?: 1;
	p->next = p->step;
}

static void update_task(struct ui_progress *p)
{
	u64 now = rdclock();
	char text[80];

	if (quiet || dump_trace || !p->total || now < line.due ||
	    (line.width && p != line.task && now < line.due + PATIENCE))
		return;

	scnprintf(text, sizeof(text), "%s %d%%", p->title,
		  (int)(100.0 * min(p->curr, p->total) / p->total));
	draw(text);
	line.task = p;
	line.due = now + INTERVAL;
}

static struct ui_progress_ops stdio_progress__ops = {
	.init	= start_task,
	.update	= update_task,
	.finish	= stdio_progress__erase,
};

void stdio_progress__init(void)
{
	if (line.fd >= 0 || !isatty(STDERR_FILENO))
		return;

	line.fd = fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
	line.shares_stdout = isatty(STDOUT_FILENO);
	line.due = rdclock() + DELAY;
	ui_progress__ops = &stdio_progress__ops;
}
