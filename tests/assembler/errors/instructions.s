	movl	%rax, %ebx	# error 14: 'movl' takes a 32-bit register or memory, or a 32-bit number here, not %rax, which has 64 bits
	addq	$1, %eax	# error 12: a 64-bit register or memory here, not %eax
	mov	%eax, %rbx	# error 12: not %rbx
	movl	%eax, $1	# error 14: not this number
	addq	$0x123456789, %rax	# error 7: a signed 32-bit number
	movb	$256, %al	# error 7: an 8-bit number
	shll	%bl, %eax	# error 7: cl
	leaq	%rax, %rbx	# error 7: takes memory here
	addsd	%rax, %xmm0	# error 8: an xmm register or 64-bit memory
	movl	(%rax), (%rbx)	# error 15: only one operand in memory
	addl	%eax	# error 2: takes 2 operands, not 1
	imul	# error 2: takes 1, 2 or 3 operands, not 0
	cltq	%rax	# error 2: takes 0 operands, not 1
	popl	%eip	# error 7: 'ret' pops into it
	pushq	%rip	# error 8: 'call' pushes it
	movq	%rax, %rip	# error 13: 'jmp' changes it
	pushl	%ebp	# error 2: write 'pushq %rbp'
	movl	–4(%rbp), %eax	# error 7: this is an en dash (U+2013); type a minus
	movl	$1, %eax	# error 10: a no-break space
	mvol	%eax, %ebx	# error 2: did you mean 'movl'?
	movl	%exa, %ebx	# error 7: '%exa' is not a register
	vaddps	%zmm0, %zmm1, %zmm2	# error 9: AVX-512
	movl	4(rbp), %eax	# error 9: starts with '%'
	movl	(%rax,%rsp), %eax	# error 7: other than rsp
	movl	(%rax,%ebx), %eax	# error 7: of the same size
	movl	(%rax,%rbx,3), %eax	# error 18: 1, 2, 4 or 8
	movl	(%ax), %eax	# error 7: base must be
	movl	x(%rip,%rax), %eax	# error 7: no index
	movl	0x80000000(%rax), %eax	# error 7: 32 signed bits
	movl	%eax %ebx	# error 12: expected ','
	movb	%ah, %sil	# error 2: ah, bh, ch and dh cannot
	lock movl %eax, (%rax)	# error 2: 'lock' needs
	lock lock incl (%rax)	# error 7: such a prefix already
	rep movs	# error 6: needs a size
	movsb	(%rax), (%rdi)	# error 16: rsi and rdi
	movsb	(%rdi), (%rsi)	# error 16: rsi and rdi
	stosb	%eax, (%rdi)	# error 14: rsi and rdi
	inc	(%rax)	# warning 6: 32 bits are assumed
	jmp	%rax	# warning 6: needs a '*'

	.intel_syntax noprefix
	inc	[rax]	# error 6: as in DWORD PTR
	mov	eax, QWORD PTR [rax]	# error 11: not 64-bit memory
	mov	DWORD [rax], 1	# error 6: needs the word PTR
	mov	eax, [rax-rbx]	# error 16: cannot subtract
	mov	eax, [rax+rbx+rcx]	# error 20: only a base and an index
	mov	eax, rbx+1	# error 11: inside [ ]
	mov	eax, [rax	# error 0: expected ']'
