/* The few instructions that the agent cannot say in C. */
#ifndef AGENT_MACHINE_H
#define AGENT_MACHINE_H

#include <stdint.h>
#include <string.h>

/* CLOSURE_CODE(code, function) is the assembly of an OCaml function of one argument, which calls a
 * C function. It goes through caml_c_call, as the call of any external does.
 *
 * machine_jump() gives the bytes of a jump to any address, as the first thing in a function. */

#if defined(__x86_64__)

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

#elif defined(__aarch64__)

/* caml_c_call takes the function in x8, or before OCaml 4.12 in x15. */
#define CLOSURE_CODE(code, function)                                                               \
    ".pushsection .text\n"                                                                         \
    ".balign 4\n" #code ":\n"                                                                      \
    "    adr x8, " #function "\n"                                                                  \
    "    mov x15, x8\n"                                                                            \
    "    adrp x16, :got:caml_c_call\n"                                                             \
    "    ldr x16, [x16, :got_lo12:caml_c_call]\n"                                                  \
    "    br x16\n"                                                                                 \
    ".weak caml_c_call\n"                                                                          \
    ".popsection\n"

#define JUMP_SIZE 16

static inline void machine_jump(uint8_t code[JUMP_SIZE], uint64_t address)
{
    static const uint32_t load_and_jump[] = {0x58000050, 0xD61F0200}; /* ldr x16, .+8; br x16 */
    memcpy(code, load_and_jump, 8);
    memcpy(code + 8, &address, 8);
}

#else
#error "the agent needs x86-64 or AArch64"
#endif

#endif
