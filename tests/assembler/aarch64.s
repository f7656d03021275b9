# What people write for AArch64 and compilers do not.
	.arch armv8.2-a+crc+dotprod
	.text
	.globl	start
	.type	start, %function
	.variant_pcs start
count	.req	x3
vec	.req	v7
b	.req	w4
start:	.cfi_startproc
	paciasp
	.cfi_negate_ra_state
	stp	fp, lr, [sp, #-32]!	// a comment
	.cfi_def_cfa_offset 32
	.cfi_offset x29, -32
	.cfi_offset lr, -24
	str	d8, [sp, 16]
	.cfi_offset d8, -16
	MOV	X29, SP ; Add count, count, #(1 << 4) | 3
	add	b, b, b, LSL #2
	add	vec.4S, vec.4s, v1.4s
	mov	vec.s[1], b
	ld1	{vec.16b}, [count], #16
	.unreq	count
	mov	x2, #length
	mov	w2, #-length
	add	x2, x2, end - start
	sub	x2, x2, #start - end
	and	x2, x2, #later
	ldr	x2, [x1, #later + 1]
	ldp	x2, x3, [x1, later + 1]
	svc	#later
	ldr	x0, =0x123456789abc
	ldr	w0, =0x12345678
	ldr	x1, =0x123456789abc
	ldr	x1, =message + 2
	ldrsw	x1, =-5
	ldr	d1, =0x3ff0000000000000
	ldr	x1, =outside
	b	1f
	.ltorg
1:	ldr	x1, =outside
	b.eq	1b
	B.HS	1b
	blo	1b
	bcc	outside
	cbz	x0, start
	tbnz	x0, #33, 1b
	tbz	x0, 3, 2f
	bl	d1
	bl	local
	b	elsewhere
	adr	x0, 2f
	adr	x0, message
	adrp	x0, x1
	adrp	x0, message
	adrp	x0, 2f
	add	x0, x0, :lo12:message
	add	x0, x0, #:lo12:2f
	ldrb	w0, [x0, :lo12:message + 1]
	adrp	x0, :got:outside
	ldr	x0, [x0, :got_lo12:outside]
	add	x0, x0, :tprel_hi12:counter
	add	x0, x0, #:tprel_hi12:counter, lsl #12
	adrp	x0, :tlsdesc:counter
	.tlsdesccall counter
	blr	x1
	movz	x0, #:abs_g2:0x123456789abc
	movk	x0, #:abs_g1_nc:0x123456789abc
	movz	x0, #:abs_g0_s:-5
	movk	x0, #:abs_g3:outside
2:	ld4	{v30.4s - v31.4s, v0.4s, v1.4s}, [x0]
	st2	{ v0.s, v1.s }[3], [x0], x2
	tbl	v0.8b, {v1.16b-v3.16b}, v4.8b
	dup	v0.4s, v1.4s[2]
	sdot	v0.4s, v1.16b, v2.4b[3]
	fmov	d0, #-1.25000000
	fmov	s0, 1.0e+1
	fmov	d0, 2
	fcmp	s0, #0
	fcmeq	v0.4s, v0.4s, 0
	movi	v0.16b, 0xffffffffffffffe0
	movi	d0, #0000000000000000
	mov	w0, 0xffff0000
	mov	w0, -65536
	and	w0, w0, ~15
	add	x0, sp, w1, uxtw
	ldr	x0, [x1, x2, lsl #0]
	ldrb	w0, [x1, w2, sxtw #0]
	ldxr	x0, [x1, #0]
	mrs	x0, TPIDR_EL0
	mrs	x0, S3_3_C14_C0_2
	msr	spsel, x0
	msr	SPSel, #1
	msr	daifset, #3
	dc	zva, x0
	dmb	ISHLD
	dmb	#11
	prfm	PLDL1KEEP, [x0, 64]
	prfm	#5, 2b
	hint	34
	.inst	0xd503201f, 0xd65f03c0
	.byte	1
	nop
	.hword	1, 2
	.word	outside - ., 2b - start
	.align	4
	.xword	outside
	.dword	1
	nop
	.p2align 5
	.balign	64, 0x90
	.skip	100
local:	ret
	.cfi_endproc
end:	.size	start, . - start
	.subsection 1
	ldr	x0, =7
	.section .text.other, "ax", %progbits
	.word	1
elsewhere:
	ldr	w0, =message
	.data
message: .ascii	"hello#//"
length = . - message
	.set	later, 7
	.section .tbss, "awT", @nobits
counter: .zero	8

// An address is two arguments of a macro, and a blank before a minus parts none.
	.text
	.macro	store_if value, base, offset, condition
	.if	\condition
	str	\value, \base, \offset
	.endif
	.endm
	.type	stores, #function
stores:	store_if q7, [x10, x8], 30 -2
	store_if q6, [x10, #16], 2 -2
