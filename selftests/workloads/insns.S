/* SPDX-License-Identifier: GPL-2.0 */
/*
 * insns [COUNT]: execute exactly COUNT instructions in user mode, the final
 * system call included, and exit. The default is 10,000,000. COUNT is decimal,
 * at least 1,000, and on 32-bit ARM below 2^32. There is no libc.
 *
 * Each step takes its own length off the count, and the loop spends the rest
 * two at a time.
 */
#define PER_DIGIT	6
/* Up to the first digit; the end of the digits; around the loop; the exit. */
#define OVERHEAD	(7 + 3 + 3 + 3)

	.text
	.global	_start
	.type	_start, %function

#ifdef __aarch64__
_start:	ldr	x1, [sp, #16]		/* argv[1] */
	adr	x2, default_count
	cmp	x1, #0
	csel	x1, x2, x1, eq
	mov	x0, #0			/* the count */
	mov	x3, #10
	mov	x4, #OVERHEAD		/* what is spent outside the loop */

.Ldigit:
	ldrb	w2, [x1], #1
	subs	w2, w2, #'0'
	b.lo	.Lspend
	madd	x0, x0, x3, x2
	add	x4, x4, #PER_DIGIT
	b	.Ldigit

.Lspend:
	sub	x0, x0, x4
	bic	x1, x0, #1
	tbz	x0, #0, .Lloop
	nop				/* the odd one */
.Lloop:
	subs	x1, x1, #2
	b.ne	.Lloop

	mov	x0, #0
	mov	x8, #93			/* exit */
	svc	#0
#else
	.arm
_start:	ldr	r1, [sp, #8]		/* argv[1] */
	adr	r2, default_count
	cmp	r1, #0
	moveq	r1, r2
	mov	r0, #0			/* the count */
	mov	r3, #10
	mov	r4, #OVERHEAD		/* what is spent outside the loop */

.Ldigit:
	ldrb	r2, [r1], #1
	subs	r2, r2, #'0'
	blo	.Lspend
	mla	r0, r0, r3, r2
	add	r4, r4, #PER_DIGIT
	b	.Ldigit

.Lspend:
	sub	r0, r0, r4
	lsrs	r0, r0, #1
	bcc	.Lloop
	nop				/* the odd one */
.Lloop:
	subs	r0, r0, #1
	bne	.Lloop

	mov	r0, #0
	mov	r7, #1			/* exit */
	svc	#0
#endif
	.size	_start, . - _start

default_count:
	.asciz	"10000000"

	.section .note.GNU-stack, "", %progbits
