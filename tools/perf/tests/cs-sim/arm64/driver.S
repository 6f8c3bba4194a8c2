/* SPDX-License-Identifier: GPL-2.0 */
/* The simulated kernel's module. Indirect calls enter it at its first byte. */
#include "macros.inc"

	.text
func driver_ioctl
	work	2
	cbz	x0, 1f
	bl	.Ldriver_poll
1:	bl	.Ldriver_poll
	ret
endfunc driver_ioctl

/* Calls to a local label need no relocation, so the file holds the code that runs. */
.Ldriver_poll:
	busy	driver_poll
