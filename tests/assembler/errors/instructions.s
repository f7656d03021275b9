	movl	%rax, %ebx	# error at %rax: 'movl' takes a 32-bit register, 32-bit memory, or a 32-bit number here, not %rax, which has 64 bits
	addq	$1, %eax	# error at %eax: a 64-bit register or memory here, not %eax
	mov	%eax, %rbx	# error at %rbx: not %rbx
	movl	%eax, $1	# error at $1: not a number
	addq	$0x123456789, %rax	# error at $0x123456789: a signed 32-bit number
	movb	$256, %al	# error at $256: an 8-bit number
	shll	%bl, %eax	# error at %bl: cl
	leaq	%rax, %rbx	# error at %rax: takes memory here
	addsd	%rax, %xmm0	# error at %rax: an xmm register or 64-bit memory
	movl	(%rax), (%rbx)	# error at (%rbx): only one operand in memory
	addl	%eax	# error at addl: takes 2 operands, not 1
	imul	# error at imul: takes 1, 2 or 3 operands, not 0
	cltq	%rax	# error at cltq: takes 0 operands, not 1
	popl	%eip	# error at %eip: 'ret' pops into it
	pushq	%rip	# error at %rip: 'call' pushes it
	movq	%rax, %rip	# error at %rip: 'jmp' changes it
	pushl	%ebp	# error at pushl: write 'pushq %rbp'
	movl	–4(%rbp), %eax	# error at –4: en dash (U+2013); write '-' instead
	movl	$1, %eax	# error at  : no-break space
	mvol	%eax, %ebx	# error at mvol: did you mean 'movl'?
	movl	%exa, %ebx	# error at %exa: '%exa' is not a register
	vaddps	%zmm0, %zmm1, %zmm2	# error at %zmm0: AVX-512
	movl	4(rbp), %eax	# error at rbp): with its '%'
	movl	(%rax,%rsp), %eax	# error at (%rax: other than rsp
	movl	(%rax,%ebx), %eax	# error at (%rax: of the same size
	movl	(%rax,%rbx,3), %eax	# error at 3): 1, 2, 4 or 8
	movl	(%ax), %eax	# error at (%ax): base must be
	movl	x(%rip,%rax), %eax	# error at x: no index
	movl	0x80000000(%rax), %eax	# error at 0x80000000: 32 signed bits
	movl	%eax %ebx	# error at %ebx: expected ','
	movb	%ah, %sil	# error at movb: ah, bh, ch and dh cannot
	lock movl %eax, (%rax)	# error at lock: 'lock' needs
	lock lock incl (%rax)	# error at lock: such a prefix already
	rep movs	# error at movs: needs a size
	movsb	(%rax), (%rdi)	# error at movsb: fixed operands
	movsb	(%rdi), (%rsi)	# error at movsb: fixed operands
	stosb	%eax, (%rdi)	# error at stosb: fixed operands
	inc	(%rax)	# warning at (%rax): 32 bits are assumed
	jmp	%rax	# warning at %rax: needs a '*'

	.intel_syntax noprefix
	inc	[rax]	# error at [rax]: as in DWORD PTR
	mov	eax, QWORD PTR [rax]	# error at QWORD: not 64-bit memory
	mov	DWORD [rax], 1	# error at DWORD: needs the word PTR
	mov	eax, [rax-rbx]	# error at rbx]: cannot subtract
	mov	eax, [rax+rbx+rcx]	# error at rcx]: only a base and an index
	mov	eax, rbx+1	# error at rbx+1: inside [ ]
	mov	eax, [rax	# error: expected ']'
	vmovdqa	ymm20, ymm0	# error at ymm20: AVX-512
	pusha	# error at pusha: only in 32-bit code
