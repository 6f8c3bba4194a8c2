// SPDX-License-Identifier: GPL-2.0
/* Built twice, into two libraries with different code at the same address. */

#define OPAQUE __attribute__((__noipa__))

#ifdef SECOND
static OPAQUE unsigned int digit_sum(unsigned int value)
{
	unsigned int sum = 0;

	for (; value; value /= 10)
		sum += value % 10;
	return sum;
}

unsigned int plugin_run(unsigned int value)
{
	while (value > 9)
		value = digit_sum(value);
	return value;
}
#else
static OPAQUE unsigned int collatz(unsigned int value)
{
	return value % 2 ? 3 * value + 1 : value / 2;
}

unsigned int plugin_run(unsigned int value)
{
	unsigned int steps = 0;

	for (value = value % 50 + 1; value > 1; steps++)
		value = collatz(value);
	return steps;
}
#endif
