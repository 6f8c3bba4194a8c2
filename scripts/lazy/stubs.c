// SPDX-License-Identifier: GPL-2.0
/*
 * Stands in for the functions of the library SONAME, and loads it when one is first called.
 * make-stubs.sh compiles this once for each library, with a STUB() for each function.
 */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <err.h>
#include <stddef.h>

struct stub {
	void *target;
	char name[];
};

/* The global scope gives the function that linking would. Python's modules need it too. */
static __attribute((used)) void *resolve(struct stub *stub)
{
	void *library = dlopen(SONAME, RTLD_LAZY | RTLD_GLOBAL);
	void *target = library ? dlsym(RTLD_DEFAULT, stub->name) : NULL;

	if (!target)
		errx(1, "This needs the library %s. Install it.\n  %s", SONAME, dlerror());
	stub->target = target;
	return target;
}

/*
 * A stub puts the address of its struct in a scratch register, and jumps to "enter". That
 * keeps the registers that may hold arguments while it calls resolve().
 */
#if defined(__x86_64__)
#define JUMP	"lea 1b(%rip), %r11; jmp enter"
asm(".pushsection .text\n"
"enter:	cmpq	$0, (%r11)\n"
"	je	1f\n"
"	jmp	*(%r11)\n"
"1:	.irp	r, rax, rdi, rsi, rdx, rcx, r8, r9\n"
"	push	%\\r\n"
"	.endr\n"
"	sub	$128, %rsp\n"
"	.irp	n, 0, 1, 2, 3, 4, 5, 6, 7\n"
"	movups	%xmm\\n, 16 * \\n(%rsp)\n"
"	.endr\n"
"	mov	%r11, %rdi\n"
"	call	resolve\n"
"	mov	%rax, %r11\n"
"	.irp	n, 0, 1, 2, 3, 4, 5, 6, 7\n"
"	movups	16 * \\n(%rsp), %xmm\\n\n"
"	.endr\n"
"	add	$128, %rsp\n"
"	.irp	r, r9, r8, rcx, rdx, rsi, rdi, rax\n"
"	pop	%\\r\n"
"	.endr\n"
"	jmp	*%r11\n"
".popsection");
#elif defined(__aarch64__)
#define JUMP	"adrp x16, 1b; add x16, x16, :lo12:1b; b enter"
asm(".pushsection .text; .balign 4\n"
"enter:	ldr	x17, [x16]\n"
"	cbz	x17, 1f\n"
"	br	x17\n"
"1:	stp	x8, x30, [sp, -208]!\n"
"	.irp	n, 0, 1, 2, 3, 4, 5, 6, 7\n"
"	str	x\\n, [sp, 16 + 8 * \\n]\n"
"	str	q\\n, [sp, 80 + 16 * \\n]\n"
"	.endr\n"
"	mov	x0, x16\n"
"	bl	resolve\n"
"	mov	x17, x0\n"
"	.irp	n, 0, 1, 2, 3, 4, 5, 6, 7\n"
"	ldr	x\\n, [sp, 16 + 8 * \\n]\n"
"	ldr	q\\n, [sp, 80 + 16 * \\n]\n"
"	.endr\n"
"	ldp	x8, x30, [sp], 208\n"
"	br	x17\n"
".popsection");
#endif

#define STUB(name)								\
	asm(".pushsection .data; .balign 8; 1: .quad 0; .asciz \"" #name "\"\n"	\
	    ".text; .balign 4; .globl " #name "; .hidden " #name "\n"		\
	    ".type " #name ", %function; " #name ": " JUMP "; .popsection")

#include FUNCTIONS
