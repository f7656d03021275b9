        .globl main
main:   PUSHQ %rbp
        MOVQ  %rsp , %rbp
        callq seven
        popq  %rbp
        retq
seven:  movl  $7 , %eax
        retq
