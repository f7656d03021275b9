# Every kind of call frame record, and line tables.
	.cfi_sections .eh_frame, .debug_frame
	.file	1 "folder/one.c"
	.file	2 "two.c"
plain:	.cfi_startproc
	.loc	1 10 3
	pushq	%rbp
	.cfi_def_cfa_offset 16
	.cfi_offset %rbp, -16
	.loc	1 11 0 prologue_end
	.p2align 4
	movq	%rsp, %rbp
	.cfi_def_cfa_register rbp
	.loc	2 500 1 is_stmt 0 discriminator 2
	.loc	1 2 view .Lfirst
	.loc	1 3 is_stmt 1 view .Lsecond
	.skip	100, 0x90
	.cfi_remember_state
	.cfi_def_cfa 7, 8
	.cfi_restore 6
	.loc	1 4 view -0
	.loc	1 4 view -0
	.skip	300, 0x90
	.cfi_restore_state
	.cfi_adjust_cfa_offset 8
	.cfi_rel_offset %rbx, 0
	.pushsection .text.cold, "ax"
	.cfi_startproc simple
	.cfi_signal_frame
	.cfi_def_cfa %rsp, 160
	nop
	.cfi_undefined %rip
	.loc	2 7
	ret
	.cfi_endproc
	.popsection
	.loc	1 5
	nop
	.skip	70000, 0x90
	.cfi_register %r12, %rax
	.cfi_same_value %r13
	.cfi_val_offset %r14, -8
	.cfi_offset %xmm6, 32
	.cfi_escape 0x2e, 0x10
	.loc	1 6 epilogue_begin
	ret
	.cfi_endproc

catches: .cfi_startproc
	.cfi_personality 0x9b, personality
	.cfi_lsda 0x1b, .Lhandlers
	ret
	.cfi_endproc

	.section .gcc_except_table, "a"
.Lhandlers: .uleb128 .Lfirst, .Lsecond, .Lend - .Lhandlers
	.skip	124
	.balign	4
.Lend:
