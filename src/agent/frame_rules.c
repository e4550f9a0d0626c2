#include "agent/frame_rules.h"

#include <assert.h>
#include <dlfcn.h>
#include <stdatomic.h>
#include <string.h>
#include <unwind.h>

#define INDEX_BITS 12
#define TAG_BITS 35 /* with the index, all of an address */
#define FRAME_BITS 18
#define SAVED_BITS 6
#define WORD sizeof(uintptr_t)

enum rule_kind {
    RULE_UNKNOWN, /* not asked yet */
    RULE_FROM_STACK_POINTER,
    RULE_FROM_BASE_POINTER,
    RULE_OUTERMOST,
    RULE_COMPLEX,
};

/* It is one word, so that threads need no lock to share it. */
struct rule {
    uint64_t tag : TAG_BITS;
    uint64_t kind : 3;
    uint64_t role : 2;
    uint64_t frame_words : FRAME_BITS; /* up to the caller's stack pointer */
    uint64_t saved_words : SAVED_BITS; /* from there down to its base pointer; 0 if unchanged */
};
static_assert(sizeof(struct rule) == sizeof(uint64_t), "a rule must be one word");

static _Atomic uint64_t rules[1 << INDEX_BITS];

/* ---- Asking libgcc. This is the one public way to its rules, and dates from GCC 2. ---- */

enum {
    BASE_POINTER = 6,
    STACK_POINTER = 7,
    RETURN_ADDRESS = 16,
    REGISTER_COUNT = 18,
};

enum {
    NOT_SAVED,
    SAVED_AT_OFFSET,
    FIRST_UNDEFINED = 6,
};

struct frame_state {
    void *cfa, *exceptions;
    long cfa_offset, arguments_size;
    long offsets[REGISTER_COUNT];
    unsigned short cfa_register, return_column;
    char how_saved[REGISTER_COUNT];
};

/* NOLINTNEXTLINE(bugprone-reserved-identifier) */
struct frame_state *__frame_state_for(void *address, struct frame_state *state);

static bool fits(long bytes, unsigned bits)
{
    return bytes > 0 && bytes % WORD == 0 && (size_t)bytes / WORD < (size_t)1 << bits;
}

static struct rule find_rule(uintptr_t return_address)
{
    const struct rule complex = {.kind = RULE_COMPLEX};
    void *call = pointer_at(return_address - 1);
    struct dl_find_object object;
    struct frame_state state;
    if (_dl_find_object(call, &object) != 0 || !__frame_state_for(call, &state))
        return complex;

    void *function = _Unwind_FindEnclosingFunction(pointer_at(return_address));
    struct rule rule = {.kind = RULE_OUTERMOST, .role = runtime_role_of((uintptr_t)function)};
    if (state.how_saved[RETURN_ADDRESS] >= FIRST_UNDEFINED)
        return rule;
    if (state.how_saved[RETURN_ADDRESS] != SAVED_AT_OFFSET ||
        state.offsets[RETURN_ADDRESS] != -(long)WORD)
        return complex;
    if (state.how_saved[STACK_POINTER] != NOT_SAVED || !fits(state.cfa_offset, FRAME_BITS))
        return complex;
    if (state.cfa_register != STACK_POINTER && state.cfa_register != BASE_POINTER)
        return complex;
    rule.kind =
        state.cfa_register == STACK_POINTER ? RULE_FROM_STACK_POINTER : RULE_FROM_BASE_POINTER;
    rule.frame_words = state.cfa_offset / WORD;

    if (state.how_saved[BASE_POINTER] == NOT_SAVED)
        return rule;
    if (state.how_saved[BASE_POINTER] != SAVED_AT_OFFSET ||
        !fits(-state.offsets[BASE_POINTER], SAVED_BITS))
        return complex;
    rule.saved_words = -state.offsets[BASE_POINTER] / WORD;
    return rule;
}

/* ---- Walking ---- */

static struct rule rule_for(uintptr_t address)
{
    uint64_t tag = address >> INDEX_BITS;
    _Atomic uint64_t *place = &rules[(address ^ tag) % (1 << INDEX_BITS)];
    uint64_t word = atomic_load_explicit(place, memory_order_relaxed);
    struct rule rule;
    memcpy(&rule, &word, sizeof rule);
    if (rule.kind != RULE_UNKNOWN && rule.tag == tag)
        return rule;

    rule = find_rule(address);
    rule.tag = tag;
    memcpy(&word, &rule, sizeof word);
    atomic_store_explicit(place, word, memory_order_relaxed);
    return rule;
}

bool frame_rules_walk(frame_visitor *visit, void *context)
{
    /* Asking for the frame's address makes it an ordinary one, whatever the compiler's flags. */
    const uintptr_t *frame = __builtin_frame_address(0);
    const uintptr_t *base = pointer_at(frame[0]);
    const uintptr_t *stack = frame + 2;
    for (uintptr_t address = frame[1]; address != 0; address = stack[-1]) {
        struct rule rule = rule_for(address);
        if (rule.kind == RULE_COMPLEX)
            return false;
        if (!visit(context, address, rule.role) || rule.kind == RULE_OUTERMOST)
            break;
        stack = (rule.kind == RULE_FROM_BASE_POINTER ? base : stack) + rule.frame_words;
        if (rule.saved_words)
            base = pointer_at(*(stack - rule.saved_words));
    }
    return true;
}

void frame_rules_forget(void)
{
    for (size_t i = 0; i < 1 << INDEX_BITS; i++)
        atomic_store_explicit(&rules[i], 0, memory_order_relaxed);
}
