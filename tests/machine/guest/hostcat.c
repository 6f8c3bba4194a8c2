// SPDX-License-Identifier: GPL-2.0
/* hostcat FILE: copy standard input to a file on the host, by semihosting. */
#include <string.h>
#include <unistd.h>

enum { SYS_OPEN = 1, SYS_CLOSE = 2, SYS_WRITE = 5 };
enum { MODE_WRITE_BINARY = 5 };

static long semihost(long operation, long a, long b, long c)
{
	long block[] = { a, b, c };
	long result;

	asm volatile("mov x0, %1; mov x1, %2; hlt #0xf000; mov %0, x0"
		     : "=r"(result) : "r"(operation), "r"(block) : "x0", "x1", "memory");
	return result;
}

int main(int argc, char **argv)
{
	static char buf[1 << 16];
	long file, size;

	if (argc != 2)
		return 2;
	file = semihost(SYS_OPEN, (long)argv[1], MODE_WRITE_BINARY, strlen(argv[1]));
	if (file < 0)
		return 1;
	while ((size = read(STDIN_FILENO, buf, sizeof(buf))) > 0) {
		if (semihost(SYS_WRITE, file, (long)buf, size))
			return 1;
	}
	return semihost(SYS_CLOSE, file, 0, 0) || size < 0;
}
