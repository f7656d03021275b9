twice:
twice:	# error at twice: 'twice' is already defined
	.set	twice, 1	# error at .set: already defined
	.glob	main	# error at .glob: did you mean '.globl'?
	.long	1 2	# error at 2: expected the end of the statement, not '2'
	.long	1 +	# error: expected a number or a name
	.long	08	# error at 08: not a whole number
	.long	1.5	# error at 1.5: not a whole number
	.quad	0x10000000000000000	# error at 0x10000000000000000: does not fit in 64 bits
	.long	1 / 0	# error at /: division by zero
	.long	x@NOTHING	# error at NOTHING: a kind of relocation
	.byte	256	# warning at 256: cut short
	.ascii	“text”	# error at “text”: curly quote
	.ascii	"open	# error: no closing quote
	.float	one	# error at one: a floating-point number
	.balign	3	# error at 3: a power of two
	.p2align 40	# error at 40: from 0 to 31
	.zero	1 << 40	# error at 1: larger than 4 GB
	jmp	7b	# error at 7b: no label '7:' comes before
	jmp	8f	# error at 8f: no label '8:' comes after
	.section .x, "q"	# error at "q": flags are letters
	.section .x, "aM", @progbits	# error: the size of an entry
	.section .text, "aw"	# warning at "aw": keeps the attributes
	.popsection	# error at .popsection: needs a .pushsection
	.type	x, @thing	# error at @thing: unknown type
	.symver	x, y	# error at y: with a version
	.rept	undefined	# error at undefined: 'undefined' is not defined yet
	.include "missing.s"	# error at "missing.s": cannot find
	.incbin	"directives.s", 1000000	# error at .incbin: has only
	.loc	9 1	# error at 9: no .file has this number
	.cfi_offset 6, -16	# error at .cfi_offset: needs a .cfi_startproc
	.code16	# error at .code16: does not support '.code16'
	.error	"my words"	# error at .error: my words
	.warning "my hint"	# warning at .warning: my hint
	.else	# error at .else: needs an .if
	.endm	# error at .endm: needs a .macro
	.macro	m a:req
	movl	\a
	.endm
	m	# error at m: needs a value for 'a'
	m	1, 2	# error at 2: too many arguments
	m	%eax	# error at m: takes 2 operands
	.if	1	# error at .if: no .endif
