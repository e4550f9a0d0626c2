/* The few instructions that the agent cannot say in C. */
#ifndef AGENT_MACHINE_H
#define AGENT_MACHINE_H

#include <stdint.h>
#include <string.h>

/* CLOSURE_CODE(code, function) is the assembly of an OCaml function of one argument, which calls a
 * C function. It goes through caml_c_call, as the call of any external does.
 *
 * machine_jump() gives the bytes of a jump to any address, as the first thing in a function. */

#ifndef __x86_64__
#error "the agent needs x86-64"
#endif

#define CLOSURE_CODE(code, function)                                                               \
    ".pushsection .text\n" #code ":\n"                                                             \
    "    mov %rax, %rdi\n"                                                                         \
    "    lea " #function "(%rip), %rax\n"                                                          \
    "    jmp *caml_c_call@GOTPCREL(%rip)\n"                                                        \
    ".weak caml_c_call\n"                                                                          \
    ".popsection\n"

#define JUMP_SIZE 12

static inline void machine_jump(uint8_t code[JUMP_SIZE], uint64_t address)
{
    static const uint8_t load_rax[] = {0x48, 0xB8};
    static const uint8_t jump_to_rax[] = {0xFF, 0xE0};
    memcpy(code, load_rax, 2);
    memcpy(code + 2, &address, 8);
    memcpy(code + 10, jump_to_rax, 2);
}

#endif
