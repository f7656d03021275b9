	add	x0, x1, 4097	// error at 4097: from -4095 to 4095
	add	x0, w1, 1	// error at w1: an x register
	add	x0, x1	// error: needs another operand
	add	x0, x1, x2, x3	// error at x3: nothing more, or a shift
	add	x0, xzr, 1	// error at xzr: other than the zero register
	add	w0, w1, w2, lsl 32	// error at lsl: from 0 to 31
	adds	sp, x0, x1	// error at sp: other than sp
	and	x0, x1, 5	// error at 5: a run of ones
	mov	w0, 0x100000000	// error at 0x1: 16 bits shifted
	movk	w0, 1, lsl 32	// error at lsl: a multiple of 16 from 0 to 16
	ldr	x0, [x1, 4097]	// error at [: a multiple of 8 from 0 to 32760, or an offset that is from -256 to 255
	ldr	x0, [w1]	// error at w1: starts with an x register or sp
	ldr	x0, [x1, x2, lsl 2]	// error at [: shifted by 0 or 3
	ldr	x0, [x1, w2]	// error at w2: with uxtw or sxtw
	ldr	x0, x1	// error at x1: an address such as [x0]
	ldp	x0, x1, [sp, 4]	// error at [: a multiple of 8 from -512 to 504
	ldr	w0, [x1, :got_lo12:name]	// error at [: cannot take this kind of relocation
	add	x0, x0, :low:name	// error at low: unknown kind of relocation
	bl	name@PLT	// error at name: not with @
	ubfx	w0, w1, 30, 3	// error at 3: from 1 to 2
	lsl	x0, x0, unknown	// error at unknown: not known yet
	tbz	w0, 32, .	// error at 32: from 0 to 31
	cset	w0, al	// error at al: other than al and nv
	csel	w0, w1, w2, zz	// error at zz: a condition
	fmov	d0, 0.1	// error at 0.1: a float in an instruction
	fadd	v0.4s, v1.4s, v2.2d	// error at v2: a .4s vector
	add	v0, v1, v2	// error at v0: needs an arrangement
	add	v0.3s, v1.3s, v2.3s	// error at 3s: no arrangement
	mul	v0.8h, v1.8h, v16.h[0]	// error at v16: of v0 to v15
	umov	w0, v0.s[4]	// error at v0: a lane from 0 to 3
	ld2	{v0.4s, v2.4s}, [x0]	// error at v2: must follow each other
	ld2	{v0.4s}, [x0]	// error at {: a list of 2
	ld1	v0.4s, [x0]	// error at v0: must be in braces
	ld1	{v0.4s}, [x0], 8	// error at [: an offset that is 16
	casp	x1, x2, x4, x5, [x0]	// error at x1: an even register
	mrs	x0, nothing	// error at nothing: can be given by number
	mrs	x0, 5	// error at 5: takes a name
	ptrue	p0.b	// error at ptrue: does not support SVE
	add	z0.s, z1.s, z2.s	// error at z0: does not support SVE
	movq	x0, x1	// error at movq: did you mean 'mov'?
	str	x0, =1	// error at =: is for ldr
	ldr	w0, =0x123456789	// error at 0x: does not fit in 32 bits
	.unreq	nobody	// error at nobody: no .req gave
	.intel_syntax	// error at .intel: unknown directive
	mov	x0, x1 @ comment	// error at @: expected a comma
	nop	1, 2, 3, 4, 5, 6	// error at 6: too many operands
	b	3	// error at 3: a multiple of 4
