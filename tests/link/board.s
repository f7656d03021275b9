# A program with one of each kind of section, for the scripts beside it to lay out.
	.section .vectors, "a"
	.quad _start
	.text
	.globl _start
_start:	mov value(%rip), %edi
	add counter(%rip), %edi
	sub constant(%rip), %edi
	mov $60, %eax
	syscall
	.section .text.zebra, "ax"
	.globl zebra
zebra:	ret
	.section .text.aardvark, "ax"
	.balign 16
	.globl aardvark
aardvark: ret
	.section .rodata
	.globl constant
constant: .long 7
	.data
	.balign 8
	.globl value
value:	.long 7
	.quad wanted
	.bss
	.balign 32
	.globl counter
counter: .zero 100
	.comm tentative, 24, 8
	.section .unwanted, "a"
	.byte 1
