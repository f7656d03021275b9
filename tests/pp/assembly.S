#define SIZE 4
#define REGISTER(name) %r##name
#define IMMEDIATE(x) #1 x
# a comment with SIZE
// => # a comment with 4
movq $SIZE, REGISTER(ax) // => movq $4, %rax
IMMEDIATE(2) // => #1 2
1: jmp 1b // => 1: jmp 1b
__ASSEMBLER__ __STDC_VERSION__ // => 1 __STDC_VERSION__
