/* SPDX-License-Identifier: GPL-2.0 */
#include <linux/linkage.h>

#include "branches.h"

	.text
SYM_FUNC_START(lbr_code)
	.rept LBR_CODE_BRANCHES / 2
	jmp	1f
1:	jz	2f
2:
	.endr
	RET
SYM_FUNC_END(lbr_code)
