twice:
twice:	# error 1: 'twice' is already defined
	.set	twice, 1	# error 2: already defined
	.glob	main	# error 2: did you mean '.globl'?
	.long	1 2	# error 10: expected the end of the statement, not '2'
	.long	1 +	# error 0: expected a number or a name
	.long	08	# error 8: not a whole number
	.long	1.5	# error 8: not a whole number
	.quad	0x10000000000000000	# error 8: does not fit in 64 bits
	.long	1 / 0	# error 10: division by zero
	.long	x@NOTHING	# error 10: a kind of relocation
	.byte	256	# warning 8: cut short
	.ascii	“text”	# error 9: a curly quote
	.ascii	"open	# error 9: no closing quote
	.float	one	# error 9: a floating-point number
	.balign	3	# error 10: a power of two
	.p2align 40	# error 11: from 0 to 31
	.zero	1 << 40	# error 8: larger than 4 GB
	jmp	7b	# error 6: no label '7:' comes before
	jmp	8f	# error 6: no label '8:' comes after
	.section .x, "q"	# error 15: flags are letters
	.section .x, "aM", @progbits	# error 0: the size of an entry
	.section .text, "aw"	# warning 18: keeps the attributes
	.popsection	# error 2: needs a .pushsection
	.type	x, @thing	# error 11: unknown type
	.symver	x, y	# error 13: with a version
	.rept	undefined	# error 8: 'undefined' is not defined yet
	.include "missing.s"	# error 11: cannot find
	.incbin	"directives.s", 1000000	# error 2: has only
	.loc	9 1	# error 7: no .file has this number
	.cfi_offset 6, -16	# error 2: needs a .cfi_startproc
	.code32	# error 2: does not support '.code32'
	.error	"my words"	# error 2: my words
	.warning "my hint"	# warning 2: my hint
	.else	# error 2: needs an .if
	.endm	# error 2: needs a .macro
	.macro	m a:req
	movl	\a
	.endm
	m	# error 2: needs a value for 'a'
	m	1, 2	# error 7: too many arguments
	m	%eax	# error 2: takes 2 operands
	.if	1	# error 2: no .endif
