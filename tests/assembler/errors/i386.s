	movl	%eax, %r8d	# error at %r8d: only in 64-bit code
	pushq	%rbp	# error at %rbp: only in 64-bit code
	movb	%sil, %al	# error at %sil: only in 64-bit code
	pxor	%xmm8, %xmm0	# error at %xmm8: only in 64-bit code
	addq	$1, (%eax)	# error at addq: only in 64-bit code
	cltq	# error at cltq: only in 64-bit code
	rex64 nop	# error at rex64: only in 64-bit code
	popl	%eip	# error at %eip: 'ret' pops into it
	movl	%eip, %eax	# error at %eip: 'call' and then 'pop'
	movl	x(%eip), %eax	# error at x(: base must be a 32-bit general register
	movl	(%bx,%si), %eax	# error at (%bx: base must be a 32-bit general register
	movl	(%eax,%esp), %eax	# error at (%eax: other than esp
	movl	0x100000000, %eax	# error at 0x1: must fit in 32
	.code64	# error at .code64: in a 32-bit object
