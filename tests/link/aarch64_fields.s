// One use of each relocation that needs no table, for comparing with GNU ld's result.
	.text
	.globl	_start, near, back, value, counter
back:	nop
_start:	adrp	x0, value + 0x1230
	adrp	x0, :pg_hi21_nc:value
	adr	x1, back + 1
	add	x0, x0, :lo12:value + 0x123
	ldrb	w1, [x0, :lo12:value + 0xfff]
	ldrh	w1, [x0, :lo12:value + 0xffe]
	ldr	w1, [x0, :lo12:value + 0xffc]
	ldr	x1, [x0, :lo12:value + 0xff8]
	ldr	q1, [x0, :lo12:value + 0xff0]
	ldr	x1, near
	b	back
	bl	near
	b.ne	back
	cbz	x3, near
	tbz	x3, 40, back
	bl	missing
	movz	x0, :abs_g0:small
	movz	x0, :abs_g1:value
	movz	x0, :abs_g2:value
	movz	x0, :abs_g3:large
	movk	x0, :abs_g2_nc:large
	movk	x0, :abs_g1_nc:large
	movk	x0, :abs_g0_nc:large
	movz	x0, :abs_g0_s:negative
	movz	x0, :abs_g0_s:small
	movz	x0, :abs_g1_s:negative
	movz	x0, :abs_g2_s:negative
	movz	x0, :prel_g0:back
	movz	x0, :prel_g1:value
	movz	x0, :prel_g2:back
	movz	x0, :prel_g3:value
	movk	x0, :prel_g2_nc:back
	movk	x0, :prel_g1_nc:back
	movk	x0, :prel_g0_nc:value
	movz	x0, :tprel_g2:counter
	movz	x0, :tprel_g1:counter
	movk	x0, :tprel_g1_nc:counter
	movk	x0, :tprel_g0_nc:counter
	movz	x0, :tprel_g0:first
	add	x0, x0, :tprel_hi12:counter
	add	x0, x0, :tprel_lo12:first
	add	x0, x0, :tprel_lo12_nc:counter
	ldrb	w0, [x0, :tprel_lo12:first]
	ldrh	w0, [x0, :tprel_lo12_nc:counter]
	ldr	w0, [x0, :tprel_lo12:first]
	ldr	x0, [x0, :tprel_lo12_nc:counter]
	.balign	8
near:	.quad	large, value - .
	.word	value, value - .
	.hword	small, back - .
	.weak	missing

	.data
	.balign	16
value:	.quad	0

	.section .tdata, "awT"
	.balign	64
first:	.skip	0x12340
counter: .quad	0
