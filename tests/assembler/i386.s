# What only 32-bit code has.
	.text
	.globl	start
	.type	start, @function
start:	.cfi_startproc
	pushl	%ebp
	.cfi_def_cfa_offset 8
	.cfi_offset %ebp, -8
	movl	%esp, %ebp
	.cfi_def_cfa_register %ebp
	.cfi_register %eip, %ecx
	pushl	$1; push $0x1234; push $0xffffffff; pushl $far; pushw $1; push 8(%ebp); pop (%eax)
	push	%es; push %cs; pop %ds; pushal; popa; pushfl; popf
	incl	%eax; dec %di; incb %al; xchg %eax, %eax
	daa; aam; aad $7; into
	movl	0xfffffff0(%eax), %ecx
	movl	0xc0000000, %eax
	movb	%al, far+3
	movl	%gs:0x14, %eax
	movl	far(,%ecx,4), %eax
	movl	%cr0, %eax
	rep movsb (%esi), %es:(%edi)
	jecxz	1f; jcxz 1f
1:	call	far; call far@PLT; jmp far; jne far@PLT; call start; call near; call *%eax; calll *4(%eax)
	leave
	retl	$4
	.cfi_endproc

# The three ways to find the GOT, and what is reached through it.
	.p2align 4
near:	call	thunk
	addl	$_GLOBAL_OFFSET_TABLE_, %ebx
	addl	$_GLOBAL_OFFSET_TABLE_, %eax
2:	popl	%ebx
	addl	$_GLOBAL_OFFSET_TABLE_+[.-2b], %ebx
	leal	_GLOBAL_OFFSET_TABLE_(%ecx), %ebx
	movl	far@GOT(%ebx), %eax
	movl	far@GOT, %eax
	movl	far@GOT(,%ebx,2), %eax
	addl	far@GOT(%ebx,%ecx), %eax
	pushl	far@GOT(%ebx)
	call	*far@GOT(%ebx)
	movl	$far@GOT, %eax
	leal	table@GOTOFF(%ebx), %eax
	movl	4+table@GOTOFF(%ebx,%eax,4), %eax
	movl	$text+1, %eax
	movl	$far@SIZE, %eax

	.p2align 3
	leal	each@tlsgd(,%ebx,1), %eax
	call	___tls_get_addr@PLT
	leal	own@tlsldm(%ebx), %eax
	leal	own@dtpoff(%eax), %eax
	movl	each@gotntpoff(%ebx), %eax
	movl	each@indntpoff, %eax
	subl	each@gottpoff(%ebx), %eax
	movl	%gs:own@ntpoff+4, %eax
	subl	$own@tpoff, %eax
	leal	each@TLSDESC(%ebx), %eax
	call	*each@TLSCALL(%eax)

	.intel_syntax noprefix
	pushad; popfd
	mov	eax, DWORD PTR table@GOTOFF[ebx+ecx*4]
	mov	eax, rax
	add	ebx, OFFSET FLAT:_GLOBAL_OFFSET_TABLE_
	push	OFFSET FLAT:text
	call	[DWORD PTR [eax]]
	.att_syntax

	.irp	size, 1, 2, 3, 4, 5, 6, 7, 8, 12, 15
	.p2align 4
	.skip	16 - \size
	.endr
	.p2align 4

	.section .text.thunk, "axG", @progbits, thunk, comdat
	.globl	thunk
	.hidden	thunk
thunk:	movl	(%esp), %ebx
	ret

	.section .rodata
table:	.long	near@GOTOFF, near, far - 8, far - ., own@dtpoff
	.short	far + 2
	.byte	far + 1
	.dc.a	near
	.section .rodata.str1.1, "aMS", @progbits, 1
text:	.string	"text"
	.section .tbss, "awT", @nobits
own:	.zero	8

	.section .explicit, "a"
	.long	1, 2, 3
	.reloc	0, R_386_32, outside + 8
	.reloc	4, R_386_TLS_LE, elsewhere
	.reloc	8, BFD_RELOC_16, outside + 3
