// The two things in unwinding that C cannot say: taking the caller's registers, and loading them.
#include "entries.h"

// Offsets in a Registers, which goes by DWARF's numbers.
#define RAX 0
#define RDX 8
#define RBX 24
#define RBP 48
#define RSP 56
#define R12 96
#define R13 104
#define R14 112
#define R15 120
#define RIP 128
#define IN_MEMORY 136
#define REGISTERS_SIZE 152 // with padding, to align the stack

#define ENTRY(name, body) BEGIN(name); leaq body(%rip), %rax; jmp .Lcall_with_registers; END(name)

	.text
	ENTRIES

// Calls %rax with the caller's registers, and then up to three of the caller's arguments.
BEGIN(__vitro_call_with_registers)
.Lcall_with_registers:
	subq $REGISTERS_SIZE, %rsp
	.cfi_adjust_cfa_offset REGISTERS_SIZE
	movq %rbx, RBX(%rsp)
	movq %rbp, RBP(%rsp)
	movq %r12, R12(%rsp)
	movq %r13, R13(%rsp)
	movq %r14, R14(%rsp)
	movq %r15, R15(%rsp)
	leaq REGISTERS_SIZE + 8(%rsp), %rcx
	movq %rcx, RSP(%rsp)
	movq REGISTERS_SIZE(%rsp), %rcx
	movq %rcx, RIP(%rsp)
	movq $0, IN_MEMORY(%rsp)
	movq %rdx, %rcx
	movq %rsi, %rdx
	movq %rdi, %rsi
	movq %rsp, %rdi
	call *%rax
	addq $REGISTERS_SIZE, %rsp
	.cfi_adjust_cfa_offset -REGISTERS_SIZE
	ret
END(__vitro_call_with_registers)

// The stack pointer goes last: once it moves, a signal could overwrite the registers in memory.
BEGIN(__vitro_jump_to)
	movq RAX(%rdi), %rax
	movq RDX(%rdi), %rdx
	movq RBX(%rdi), %rbx
	movq RBP(%rdi), %rbp
	movq R12(%rdi), %r12
	movq R13(%rdi), %r13
	movq R14(%rdi), %r14
	movq R15(%rdi), %r15
	movq RIP(%rdi), %rcx
	movq RSP(%rdi), %rsp
	jmp *%rcx
END(__vitro_jump_to)

	.section .note.GNU-stack, "", @progbits
