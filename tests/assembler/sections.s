# Sections, subsections, groups and the section stack.
	.byte	1
	.text	2
second:	jmp	first
	.quad	second
	.subsection 1
first:	.p2align 3
	jmp	second
	.text
	jmp	second
	.pushsection .notes, "a", @note
	.long	1
	.pushsection .data, 3
	.long	2
	.section .rodata
	.long	3
	.previous
	.long	4
	.popsection
	.long	5
	.popsection
	.byte	6
	.data
	.long	7
	.section "odd name", "aw"
	.byte	8
	.section .text.hot
	.section .data.rel.ro, "aw"
	.section .bss.big
	.zero	1 << 20
	.section .tdata.x
	.section .init_array.00100, "aw"
	.quad	first
	.section .fini_array, "aw", @fini_array
	.section .rodata.cst8, "aM", @progbits, 8
	.section .rodata.cst16
	.section plain
	.section .kept, "aR"
	.section .dropped, "e"
	.section .text.inline, "axG", @progbits, inline, comdat
	.weak	inline
inline:	call	outside
	.pushsection .rodata.inline, "a?"
	.quad	inline
	.popsection
	.section .text.inline, "axG", @progbits, only_a_signature, comdat
	ret
	.section .twice, "a", @progbits, unique, 1
	.byte	1
	.section .twice, "a", @progbits, unique, 2
	.byte	2
	.section .follower, "awo", @progbits, first
	.quad	first
	.ident	"one"
	.ident	"two"
	.section .note.GNU-stack, "", @progbits
