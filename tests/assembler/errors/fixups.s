# These come to light only when the holes are filled.
start:	.skip	300, 0x90
	loop	start	# error 2: the distance -302 does not fit in 8 bits
	.byte	end - start	# error 8: does not fit in 8 bits
	.long	start - outside	# error 8: cannot subtract 'outside'
	.long	start * 2	# error 14: needs the address of 'start'
	.short	outside@PLT	# error 9: no relocation
	.size	start, outside	# error 15: not a number
	.globl	alias
	.set	alias, outside	# error 14: must stand for a number or a place
	.set	one, other
	.set	other, one	# error 14: in terms of itself
end:
