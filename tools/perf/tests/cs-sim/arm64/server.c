// SPDX-License-Identifier: GPL-2.0
/*
 * A little work between system calls, all made from one place. So the thread
 * always resumes at the same address, and a history spans several calls.
 */
#include <unistd.h>

#define OPAQUE __attribute__((__noipa__))

static unsigned int state = 1, total;

static OPAQUE unsigned int next_value(void)
{
	state = state * 1103515245 + 12345;
	return state >> 16;
}

static OPAQUE void look_up(unsigned int key)
{
	for (key %= 64; key > 1; key /= 2)
		total += key & 1 ? next_value() : key;
}

static OPAQUE void store(unsigned int count)
{
	for (count %= 8; count; count--)
		total ^= next_value();
}

int main(void)
{
	for (int requests = 0; requests < 2000; requests++) {
		total += getppid();
		if (next_value() % 3)
			look_up(next_value());
		else
			store(next_value());
		total++;
	}
	return 0;
}
