# Spellings that people and compilers use in Intel syntax, and that the printer does not.
	.intel_syntax noprefix
count = 4
start:	MOV	RAX , RBX
	mov	eax, DWORD PTR -4[rbp]
	mov	eax, dword ptr [rbp - 4]
	mov	eax, [rbp][rcx*4][8]
	mov	eax, [4*rcx + rbp + 8]
	mov	eax, [rcx*count + count*2]
	mov	eax, [rax + (rcx*2)]
	mov	eax, [rax + rsp]
	mov	eax, [0+rax*8]
	mov	eax, [rax + 1 << 3]
	mov	eax, [rip + table + 4]
	mov	eax, table[rip+4]
	mov	eax, table
	mov	eax, [table]
	mov	eax, DWORD PTR table+4
	mov	eax, ds:16
	mov	rax, QWORD PTR fs:40
	mov	rax, qword ptr fs:[0]
	mov	eax, DWORD PTR fs:local@tpoff
	mov	rax, QWORD PTR table@GOTPCREL[rip]
	mov	rax, qword ptr [rip + table@GOTPCREL]
	mov	eax, OFFSET FLAT:table+4
	mov	eax, offset table
	movabs	rax, offset table
	mov	eax, count
	mov	eax, count shl 2 or 1
	mov	eax, not 1
	mov	eax, 7 mod 4
	mov	eax, end - start
	mov	eax, -(1 + 2) * 3
	mov	BYTE PTR [rax], 'a'
	lea	rax, [rax+rax*2]
	lea	rdi, .Ltext[rip]
	movzx	eax, BYTE PTR [rax]
	movsx	rax, DWORD PTR [rax]
	movsxd	rax, eax
	push	5
	push	[rax]
	push	QWORD PTR [rax]
	call	start
	call	outside@PLT
	call	rax
	call	[rax]
	call	[QWORD PTR 8[rax]]
	call	QWORD PTR table
	jmp	[QWORD PTR table[0+rax*8]]
	jmp	short start
	jmp	$+4
	enter	16, 0
	sal	eax
	rep movsd
	rep stosq
	rep movsb BYTE PTR es:[rdi], BYTE PTR [rsi]
	rep stos QWORD PTR es:[rdi], rax
	movsd	xmm0, QWORD PTR [rax]
	cmpsd
	fld	TBYTE PTR [rbp+16]
	fsubp	st(1), st
	fdivr	st, st(1)
	fxch	st(2)
	vmovdqu	YMMWORD PTR [rax], ymm0
	vpgatherdd ymm0, [rax+ymm1*4], ymm2
	in	al, dx
end:
.Ltext:
	.att_syntax
	movl	%eax, %ebx
