# Data, padding and expressions.
	.data
first:	.byte	1, -1, 255, 'a', '\t', '\\', 0b101, 017, 0x1F, 10UL
	.short	1; .word 2; .value 3; .2byte 4; .hword 5
	.long	1; .int 2; .4byte 3
	.quad	0xffffffffffffffff, -9223372036854775808, first, first+8, outside-4
	.octa	0x0102030405060708090a0b0c0d0e0f10, -1, 5
	.uleb128 0, 127, 128, 0xffffffffffffffff, last - first
	.sleb128 0, 63, 64, -64, -65, first - last
	.float	1.5, -0.1, 0f2.5, 1e10
	.double	3.141592653589793, -0.0, inf
	.tfloat	1.1
	.ascii	"a\tb\"c\\", "d#e;f/*g*/"
	.asciz	"\0\12\101\x41\b\f\r", ""
	.string	"héllo"
	.string16 "ab"
	.string32 "c"
	.zero	3
	.skip	2, 0x55
	.space	100
	.fill	3, 2, 0x1234
	.fill	2, 8, -1
	.fill	2
	.balign	8
	.byte	1
	.balign	4, 0xaa
	.byte	1
	.p2align 6, , 3
	.p2align 2
	.byte	1, 2
	.balignw 8, 0x1234
	.align	16
	.org	first + 400, 7
	. = . + 3
	.skip	later, 1
	.fill	last - end, 4, 9

	.quad	1 + 2 * 3, (1 + 2) * 3, 1 + 2 | 4, 1 | 2 + 4, 7 / 2, -7 / 2, -7 % 3, 1 << 40, -1 >> 60
	.quad	6 & 3, 6 ^ 3, ~5, !5, !0, 8 ! 1, - - 3, +4, [1 + 1] * 2
	.quad	1 == 1, 1 != 1, 1 <> 2, -1 < 1, 2 <= 1, 3 > 2, 2 >= 2, 2 && 3, 0 || 0, 1 + 1 == 2
	.long	(last - first) / 4, (last - first) * 2 + 1, later << 2, -later, last > first
	.long	outside - ., code - ., code + 4 - first, . - first
	.byte	code_end - code
	.short	(code_end - code) | 0x100
	.long	.data, .text + 1
	.quad	outside@SIZE, outside@GOTOFF
	.long	outside@PLT, outside@GOTPCREL
end:	.byte	/* a comment */ 1 /* one that
	ends the statement */ .byte 2
last:
later = 5

	.text
code:	jmp	code_end
	.p2align 4
	nop
	.p2align 4, 0x90
	nop
	.balign	8, 0xcc
	.nops	14
	.skip	code_end - 1f, 0x90
	movl	$code_end - code, %eax
	addl	$later, later(%rax)
	.reloc	., R_X86_64_NONE, outside
	.reloc	., R_X86_64_GOTOFF64, outside + 1
	.reloc	. + 8, BFD_RELOC_16, outside
	.quad	0, 0
1:	ret
code_end:

	.bss
a:	.zero	16
	.balign	32
b:	.skip	5000
	.byte	0
c:
	.if	c - b - 5001
	.err
	.endif
