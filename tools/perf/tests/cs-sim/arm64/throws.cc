// SPDX-License-Identifier: GPL-2.0
/* Exceptions that pass destructors, are thrown again, and are caught in a recursion. */

#define OPAQUE		__attribute__((__noipa__))
/* The empty statement after a call keeps it from being a tail call. */
#define CALL(call)	do { call; asm volatile(""); } while (0)

static OPAQUE void work(void)
{
	for (int i = 0; i < 500; i++)
		asm volatile("");
}

struct guard {
	~guard() { CALL(work()); }
};

static OPAQUE void fail(int level)
{
	guard guarded;

	throw level;
}

/* No handler here fits, so the unwinder passes a frame that has a landing pad. */
static OPAQUE void pass(int level)
{
	try {
		fail(level);
	} catch (char) {
		work();
	}
}

/* Each level has the same handler. The exception says which of them keeps it. */
static OPAQUE void nest(int level, int keeper)
{
	try {
		if (level)
			nest(level - 1, keeper);
		else
			pass(keeper);
	} catch (int wanted) {
		if (wanted != level)
			throw;
	}
	CALL(work());
}

int main(void)
{
	for (int round = 0; round < 4; round++)
		nest(2, round % 3);
	return 0;
}
