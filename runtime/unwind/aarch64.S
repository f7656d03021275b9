// Taking the caller's registers, and loading them, on AArch64.
#include "entries.h"

// Offsets in a Registers, which goes by DWARF's numbers.
#define X(number) (8 * number)
#define SP 248 // the instruction pointer is next
#define D(number) (200 + 8 * number)
#define IN_MEMORY 328
#define REGISTERS_SIZE 336

#define ENTRY(name, body) \
	BEGIN(name); bti c; adrp x9, body; add x9, x9, :lo12:body; b .Lcall_with_registers; END(name)

// Stores or loads what a callee must preserve.
#define EACH_PAIR(instruction, base) \
	instruction x19, x20, [base, X(19)]; \
	instruction x21, x22, [base, X(21)]; \
	instruction x23, x24, [base, X(23)]; \
	instruction x25, x26, [base, X(25)]; \
	instruction x27, x28, [base, X(27)]; \
	instruction x29, x30, [base, X(29)]; \
	instruction d8, d9, [base, D(8)]; \
	instruction d10, d11, [base, D(10)]; \
	instruction d12, d13, [base, D(12)]; \
	instruction d14, d15, [base, D(14)]

	.text
	.p2align 2
	ENTRIES

// Calls x9 with the caller's registers, and then up to three of the caller's arguments.
BEGIN(__vitro_call_with_registers)
	bti c
.Lcall_with_registers:
	mov x10, sp
	sub sp, sp, REGISTERS_SIZE
	.cfi_adjust_cfa_offset REGISTERS_SIZE
	EACH_PAIR(stp, sp)
	.cfi_rel_offset 30, X(30)
	stp x10, x30, [sp, SP]
	str xzr, [sp, IN_MEMORY]
	mov x3, x2
	mov x2, x1
	mov x1, x0
	mov x0, sp
	blr x9
	ldr x30, [sp, X(30)]
	add sp, sp, REGISTERS_SIZE
	.cfi_adjust_cfa_offset -REGISTERS_SIZE
	.cfi_restore 30
	ret
END(__vitro_call_with_registers)

// The stack pointer goes last: once it moves, a signal could overwrite the registers in memory.
BEGIN(__vitro_jump_to)
	bti c
	EACH_PAIR(ldp, x0)
	ldp x9, x10, [x0, SP]
	ldp x0, x1, [x0]
	mov sp, x9
	ret x10
END(__vitro_jump_to)

// Without this claim, a program that links the unwinder would lose its branch protection.
	.section .note.gnu.property, "a", %note
	.p2align 3
	.word 4, 16, 5 // the sizes of the name and of the rest; NT_GNU_PROPERTY_TYPE_0
	.asciz "GNU"
	.word 0xc0000000, 4, 1, 0 // GNU_PROPERTY_AARCH64_FEATURE_1_AND, its size, BTI, padding

	.section .note.GNU-stack, "", %progbits
