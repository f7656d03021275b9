# Macros, repetitions and conditions.
	.data
	.macro	pair a, b=7
	.byte	\a, \b
	.endm
	pair	1, 2
	pair	3
	pair	4 5
	PAIR	b=1, a=2
	pair	1 + 2, (3 + 4)
	pair	"1, 2", 3
	pair	6,

	.macro	list first:req, rest:vararg
	.byte	\first
	.ifnb	\rest
	list	\rest
	.endif
	.endm
	list	1, 2, 3, 4

	.macro	named prefix suffix
\prefix\()_\suffix: .byte 0
unique\@: .ascii "\prefix\n"
	.endm
	named	x, y
	named	x, z

	.macro	count_down n
	.if	\n == 0
	.exitm
	.endif
	.byte	\n
	count_down "(\n - 1)"
	.endm
	count_down 5

	.macro	define name, value
	.macro	\name
	.byte	\value
	.endm
	.endm
	define	nine, 9
	nine
	.purgem	nine
	define	nine, 10
	nine

i = 0
	.rept	3
	.rept	2; .byte i; i = i + 1; .endr
1:	.long	1b - 2f
2:
	.endr
	.rept	0
	.err
	.endr
	.irp	n, 1, 2 3, "4, 5"
	.byte	\n
	.endr
	.irp	n
	.byte	6\n
	.endr
	.irpc	c, 123
	.irpc	d, 45
	.byte	\c\d
	.endr
	.endr

	.if	0
	anything at all, even ".endif" # .else
	.if	1
	.err
	.else
	.err
	.endif
	.elseif	0
	.err
	.elseif	1
	.byte	1
	.elseif	undefined
	.err
	.else
	.err
	.endif
	.ifdef	i; .byte 2; .endif
	.ifndef	j; .byte 3; .else; .err; .endif
	.ifeq	0; .byte 4; .endif
	.ifne	2; .byte 5; .endif
	.iflt	-1; .byte 6; .endif
	.ifle	0; .byte 7; .endif
	.ifgt	1; .byte 8; .endif
	.ifge	0; .byte 9; .endif
	.ifb
	.byte	10
	.endif
	.ifc	%rax, %rax
	.byte	11
	.endif
	.ifnc	a, b
	.byte	12
	.endif
	.ifeqs	"a", "a"; .byte 13; .endif
	.ifnes	"a", "ab"; .byte 14; .endif

	.text
	.macro	save registers:vararg
	.irp	r, \registers
	pushq	%\r
	.endr
	.endm
	save	rbx, r12
	.macro	load from, to
	movq	\from, \to
	.endm
	load	-8(%rbp), %rax
	load	$1, 8(%rsp)
	.end
	this is never read

# A comma ends an argument even in brackets, and a blank does only between two words.
	.macro	show a, b, c
	.ascii	"<\a|\b|\c>"
	.endm
	show	(x,y), z
	show	x -1 (y)
	show	x * y
	.macro	sum total
	.byte	\total
	.endm
	sum	(1) +(2)
