# Bindings, aliases, versions, and which uses of a symbol need a relocation.
	.file	"symbols.c"
	.globl	public, hidden, only_named, alias, number, chosen, old, new, renamed
	.weak	feeble, absent, absent_unused
	.hidden	hidden, hidden_outside
	.protected public
	.type	public, @function
	.type	hidden STT_FUNC
	.type	feeble, "function"
	.type	private, %function
public:	nop
	.size	public, .-public
hidden:	nop
feeble:	nop
private: nop
"a name, with spaces": nop
größe:	nop
	.globl	preemptible
preemptible:
	.irp	target, public, hidden, feeble, private, preemptible, outside, absent, elsewhere, alias, chosen, local_alias
	call	\target
	call	\target@PLT
	jmp	\target
	jmp	\target@PLT
	jne	\target
	leaq	\target+4(%rip), %rax
	movq	\target@GOTPCREL(%rip), %rax
	movl	$\target, %eax
	movq	$\target, %rax
	.endr
	jmp	private+1
	jmp	.+2
	call	"a name, with spaces"
	call	*outside@GOTPCREL(%rip)
	pushq	outside@GOTPCREL(%rip)
	addl	outside@GOTPCREL(%rip), %eax
	cmpq	$0, absent@GOTPCREL(%rip)
	leaq	_GLOBAL_OFFSET_TABLE_(%rip), %rax
1:	movabsq	$_GLOBAL_OFFSET_TABLE_-1b, %r11
	movabsq	$outside@GOT, %rax
	movabsq	$outside@PLTOFF, %rax

	.set	alias, public
	.set	local_alias, preemptible
	.equ	inside, private + 1
	.equiv	number, 42
	.set	other_name, outside_too
	call	other_name
	.type	chosen, @gnu_indirect_function
	.set	chosen, private
	.weakref maybe, weakly_used
	.weakref surely, strongly_used
	.weakref never, unused
	.weakref faint, feeble
	jmp	faint
	call	maybe
	call	surely
	call	strongly_used

old:	nop
new:	nop
renamed: call	reference
	.symver	old, f@V1
	.symver	new, f@@V2
	.symver	renamed, g@@@V2
	.symver	reference, h@V1

	data16 leaq thread@tlsgd(%rip), %rdi
	.value	0x6666
	rex64
	call	__tls_get_addr@PLT
	leaq	own@tlsld(%rip), %rdi
	movl	own@dtpoff(%rax), %eax
	movq	thread@gottpoff(%rip), %rax
	movl	%fs:own@tpoff+4, %eax
	leaq	thread@TLSDESC(%rip), %rax
	call	*thread@TLSCALL(%rax)
	leaq	.Lstring(%rip), %rax
	movl	$.Lstring, %eax
	movl	$.Lstring+1, %eax

	.section .text.other, "ax"
elsewhere: ret
	.section .tbss, "awT", @nobits
own:	.zero	8
	.section .rodata.str1.1, "aMS", @progbits, 1
	.string	"first"
.Lstring: .string "second"

	.data
	.set	step, 1
	.quad	step, place
	.set	step, step + 1
place = .
	.quad	step, place
place = .
	.quad	place
	.weak	overridable
	.quad	overridable + 1
overridable = 5
	.quad	overridable + 1
	.type	once, @gnu_unique_object
once:	.long	0
	.comm	shared, 24, 8
	.comm	guessed, 3
	.local	kept
	.comm	kept, 100, 32
	.lcomm	small, 4
	.lcomm	large, 40
