# These come to light only when the holes are filled.
start:	.skip	300, 0x90
	loop	start	# error at loop: the distance -302 does not fit in 8 bits
	.byte	end - start	# error at end: does not fit in 8 bits
	.long	start - outside	# error at start: cannot subtract 'outside'
	.long	start * 2	# error at *: needs the address of 'start'
	.short	outside@PLT	# error at outside@PLT: no relocation
	.size	start, outside	# error at outside: not a number
	.globl	alias
	.set	alias, outside	# error at outside: must stand for a number or a place
	.set	one, other
	.set	other, one	# error at one: in terms of itself
end:
