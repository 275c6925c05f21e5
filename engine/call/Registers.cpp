#include "engine/call/Registers.h"

// Copies the stacked words, loads the argument registers, calls, and stores the result registers.
asm(R"(
  .pushsection .text.ompjitCallWithWords,"ax",@progbits
  .globl ompjitCallWithWords
  .hidden ompjitCallWithWords
  .type ompjitCallWithWords,@function
  .p2align 4
ompjitCallWithWords:
  .cfi_startproc
  push %rbp
  .cfi_def_cfa_offset 16
  .cfi_offset %rbp, -16
  mov %rsp, %rbp
  .cfi_def_cfa_register %rbp
  push %rcx
  mov %rdi, %r11
  mov %rsi, %r10
  test $1, %dl
  jnz 1f
  push %rcx # The stack must be aligned to 16 at the call.
  test %rdx, %rdx
  jz 2f
1:
  push 104(%r10,%rdx,8)
  dec %rdx
  jnz 1b
2:
  mov 0(%r10), %rdi
  mov 8(%r10), %rsi
  mov 16(%r10), %rdx
  mov 24(%r10), %rcx
  mov 32(%r10), %r8
  mov 40(%r10), %r9
  .irp n, 0, 1, 2, 3, 4, 5, 6, 7
  movq 48+8*\n(%r10), %xmm\n
  .endr
  mov $8, %eax
  call *%r11
  mov -8(%rbp), %rsi
  mov %rax, 0(%rsi)
  mov %rdx, 8(%rsi)
  mov %rcx, 16(%rsi)
  movq %xmm0, 24(%rsi)
  movq %xmm1, 32(%rsi)
  leave
  .cfi_def_cfa %rsp, 8
  ret
  .cfi_endproc
  .size ompjitCallWithWords, . - ompjitCallWithWords
  .popsection
)");
