# These come to light only when the holes are filled.
	add	x0, x0, outside	// error at add: only the linker can know 'outside'
	mov	x0, #large	// error at mov: the value is 74565
	ldr	x0, [x1, odd]	// error at ldr: a multiple of 8
	b	. + odd	// error at b: the distance is 3
	.byte	outside	// error at outside: no relocation
large = 0x12345
odd = 3
