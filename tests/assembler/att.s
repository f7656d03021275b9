# Spellings that people use in AT&T syntax, and that the printer does not.
start:	MOVQ	%RAX , %rbx
	Addl	$ 5 , 8 ( %rbp , %rcx , 4 )
	mov	%eax,(,%rax,2); mov (%rax,%rbx,),%cl ; mov 0(%rbp),%dx
	movl	(4+4)(%rsp), %eax
	movl	(start), %eax
	movl	-(2*4)+1(%rsp), %eax
	movl	%ds:(%rax), %eax
	movl	%ss:(%rbp), %eax
	movl	%ss:(%rax), %eax
	movq	%fs:0x28, %rax
	movq	%gs:(%rax), %rax
	movb	0x123456789a, %al
	movq	$0x123456789a, %rax
	movq	$0xffffffff, %rax
	movq	$-1, %rax
	movl	$~0x80000000, %eax
	andb	$~0x80, %al
	addl	$0xffffffff, %eax
	addw	$0xffff, %ax
	leal	0x80000000(%rax), %eax
	movl	0xfffffff0(%eax), %eax
	movb	$'a', %al
	movb	$'\n, %al
	movb	$'#', %al
	callq	start
	callq	*%rax
	call	*8(%rax)
	jmpq	*table(,%rax,8)
	jmp	*start
	retq
	retq	$8
	leaveq
	enter	$16, $1
	pushq	$1
	push	$0x1234
	pushw	$1
	pushw	$0x1234
	push	(%rax)
	pop	(%rax)
	pushf
	popf
	sall	%eax
	sal	$1, %eax
	shrq	%cl, (%rax)
	shld	%rax, %rbx
	imul	$10, %eax
	movzbl	%al, %eax
	movzx	%al, %eax
	movzb	(%rax), %eax
	movzxw	(%rax), %rax
	movsx	%eax, %rax
	movsxd	%eax, %rax
	movslq	(%rax), %rax
	movsbw	%al, %ax
	cltq; cdqe; cqto; cqo; cltd; cwtl
	jz 1f; jnz 1f; jc 1f; jnc 1f; jnae 1f; jpe 1f; jpo 1f; jnge 1f; jnle 1f
1:	setz	%al
	setnbe	(%rax)
	cmovzl	%eax, %ebx
	cmovnlq	%rax, %rbx
	cmovl	%eax, %ebx
	loopnz	1b
	jrcxz	1b
	int	$3
	int	$0x80
	ud2a
	xchg	%ax, %ax
	nopw	%cs:0(%rax,%rax,1)
	nopl	(%rax)
	lock incl (%rax)
	lock; cmpxchgq %rcx, (%rdx)
	lock
	xaddl	%eax, (%rbx)
	lock xchg (%rax), %ebx
	rep movsb
	rep; stosq
	repne scasb
	repz cmpsb
	rep ret
	rep nop
	rep bsf %eax, %eax
	rep;movsq (%rsi), %es:(%rdi)
	rep stos %rax, %es:(%rdi)
	lods	%ds:(%rsi), %al
	movsb	%fs:(%rsi), %es:(%rdi)
	movsl
	insb	(%dx), %es:(%rdi)
	inb	(%dx), %al
	outl	%eax, %dx
	inw	%dx
	outb	$0x80
	shll	%ecx, %eax
	addr32 mov %al, 0xbcf211a6
	notrack jmp *%rax
	bnd jmp	1b
	cs nopw	(%rax)
	addr32 rep movsb
	{disp32} movl 1(%rax), %eax
	{disp8} movl (%rax), %eax
	{disp32} jmp 1b
	{vex3} vaddps %xmm0, %xmm1, %xmm2
	movq	%xmm0, %rax
	movd	%xmm0, %rax
	movq	(%rax), %xmm0
	movq	%mm0, (%rax)
	cvtsi2sd %rax, %xmm0
	cvtsi2sdq (%rax), %xmm0
	cmpltsd	%xmm1, %xmm0
	cmpunordps (%rax), %xmm0
	cmpsd	$1, %xmm1, %xmm0
	vcmplt_oqps %ymm1, %ymm2, %ymm0
	vcmpeq_oqpd %ymm1, %ymm2, %ymm0
	vcmpgt_osss %xmm1, %xmm2, %xmm0
	pclmullqhqdq %xmm1, %xmm0
	vpclmulhqlqdq %xmm1, %xmm2, %xmm0
	pshufd	$0x1b, start(%rip), %xmm0
	cmpl	$1000, start(%rip)
	vblendvps %xmm3, table(%rip), %xmm1, %xmm0
	crc32b	%al, %eax
	fildll	(%rax)
	fistpq	(%rax)
	fld	%st(0)
	fsub	%st, %st(1)
	fsubr	%st(1), %st
	fsubp
	fdivrp	%st, %st(2)
	fdivp	%st(1)
	fucompi	%st(1), %st
	fnstsw
	wait
	mov	%cr3, %rax
	mov	%ax, %ds

total = %r8
	.set	counter, %ecx
	addq	(total,total,2), total
	decl	counter

	.att_syntax noprefix
	movq	8(rsp), rax
	.att_syntax prefix
	movq	rax, %rax

	.text
	.code32
	pushl	%ebp; incl %eax; movl (%eax), %ecx; movl 16, %eax; movl far_away_32, %ecx
	.code64
	incl	%eax
