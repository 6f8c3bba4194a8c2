// SPDX-License-Identifier: GPL-2.0
/*
 * A program with a known profile. step() has two sides, and each of its two
 * callers only ever takes one of them, which a context-sensitive profile must
 * show.
 */
#include <stdio.h>

#ifndef ROUNDS
#define ROUNDS 2000
#endif

#define OPAQUE __attribute((noinline))

static OPAQUE unsigned long halve(unsigned long x)
{
	return x / 2 + (x >> 7);
}

static OPAQUE unsigned long triple(unsigned long x)
{
	return 3 * x + 1;
}

OPAQUE unsigned long step(unsigned long x)
{
	if (x & 1)
		return triple(x) ^ 0x55;
	return halve(x) + x;
}

OPAQUE unsigned long feed_even(unsigned long sum, int n)
{
	while (n--)
		sum += step(sum << 1);
	return sum;
}

OPAQUE unsigned long feed_odd(unsigned long sum, int n)
{
	while (n--)
		sum += step(sum | 1);
	return sum;
}

int main(void)
{
	unsigned long sum = 1;

	for (int i = 0; i < ROUNDS; i++) {
		sum = feed_even(sum, 9 + i % 7);
		sum = feed_odd(sum, 2 + i % 5);
	}
	printf("%lx\n", sum);
	return 0;
}
