// Taking the caller's registers, and loading them, on i386.
#include "entries.h"

// Offsets in a Registers, which goes by DWARF's numbers.
#define EAX 0
#define EDX 8
#define EBX 12
#define ESP 16
#define EBP 20
#define ESI 24
#define EDI 28
#define EIP 32
#define IN_MEMORY 36
#define REGISTERS_SIZE 44 // with padding, to align the stack
#define ARGUMENTS_SIZE 16

// A call is the way to learn an address, so the body's is given as a distance from the return.
#define ENTRY(name, body) \
	BEGIN(name); call .Lcall_with_registers; .long body - .; END(name)

	.text
	ENTRIES

// Calls the body with the caller's registers, and then up to three of the caller's arguments.
BEGIN(__vitro_call_with_registers)
.Lcall_with_registers:
	.cfi_adjust_cfa_offset 4
	popl %eax
	.cfi_adjust_cfa_offset -4
	addl (%eax), %eax
	subl $REGISTERS_SIZE, %esp
	.cfi_adjust_cfa_offset REGISTERS_SIZE
	movl %ebx, EBX(%esp)
	movl %ebp, EBP(%esp)
	movl %esi, ESI(%esp)
	movl %edi, EDI(%esp)
	leal REGISTERS_SIZE + 4(%esp), %ecx
	movl %ecx, ESP(%esp)
	movl -4(%ecx), %edx
	movl %edx, EIP(%esp)
	movl $0, IN_MEMORY(%esp)
	movl %esp, %edx
	pushl 8(%ecx)
	.cfi_adjust_cfa_offset 4
	pushl 4(%ecx)
	.cfi_adjust_cfa_offset 4
	pushl (%ecx)
	.cfi_adjust_cfa_offset 4
	pushl %edx
	.cfi_adjust_cfa_offset 4
	call *%eax
	addl $REGISTERS_SIZE + ARGUMENTS_SIZE, %esp
	.cfi_adjust_cfa_offset -REGISTERS_SIZE - ARGUMENTS_SIZE
	ret
END(__vitro_call_with_registers)

// Once the stack pointer moves, a signal could overwrite the registers in memory. With none to
// spare, the landing pad's address waits just below the new top of the stack.
BEGIN(__vitro_jump_to)
	movl 4(%esp), %eax
	movl EDX(%eax), %edx
	movl EBX(%eax), %ebx
	movl EBP(%eax), %ebp
	movl ESI(%eax), %esi
	movl EDI(%eax), %edi
	movl ESP(%eax), %ecx
	pushl EIP(%eax)
	popl -4(%ecx)
	movl EAX(%eax), %eax
	leal -4(%ecx), %esp
	ret
END(__vitro_jump_to)

	.section .note.GNU-stack, "", @progbits
