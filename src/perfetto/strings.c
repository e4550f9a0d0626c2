/* Interning, in a table of fixed size. When it is full the trace tells its reader to forget all
 * ids, and starts again, so memory stays constant however many strings there are. */
#include "trace.h"

#define SLOT_COUNT (1 << 15)
#define STRING_LIMIT (SLOT_COUNT / 2)
#define TEXT_CAPACITY (1 << 20)
#define LONGEST_STRING 1024 /* a longer one is written in place */

static const struct {
    unsigned table, id_field, text_field;
} kinds[] = {
    [STRING_EVENT_NAME] = {INTERNED_EVENT_NAME, EVENT_NAME_ID, EVENT_NAME},
    [STRING_KEY] = {INTERNED_KEY, ANNOTATION_KEY_ID, ANNOTATION_KEY},
    [STRING_VALUE] = {INTERNED_STRING, ANNOTATION_STRING_ID, ANNOTATION_STRING},
};

struct slot {
    uint32_t offset; /* into `text` */
    uint16_t id;     /* 0 in an empty slot */
    uint16_t kind;
};

struct strings {
    size_t count, text_size;
    struct slot slots[SLOT_COUNT];
    char text[TEXT_CAPACITY];
};

struct strings *pft_strings_new(void)
{
    return calloc(1, sizeof(struct strings));
}

static bool is_full(const struct strings *strings)
{
    return strings->count == STRING_LIMIT || TEXT_CAPACITY - strings->text_size <= LONGEST_STRING;
}

void pft_strings_make_room(struct pftrace *trace)
{
    struct strings *strings = trace->strings;
    if (!is_full(strings))
        return;
    memset(strings->slots, 0, sizeof strings->slots);
    strings->count = strings->text_size = 0;
    trace->started[SEQUENCE_EVENTS] = false;
}

void pft_define_text(struct pftrace *trace, unsigned table, uint32_t id, const char *text)
{
    size_t start = wire_open(&trace->interned, table);
    wire_number(&trace->interned, ENTRY_ID, id);
    wire_text(&trace->interned, ENTRY_TEXT, text);
    wire_close(&trace->interned, start);
}

/* The slot that has this string, or the empty one that would. The hash is FNV-1a. */
static struct slot *find_slot(struct strings *strings, enum string_kind kind, const char *text)
{
    uint32_t hash = 2166136261U + kind;
    for (const char *c = text; *c; c++)
        hash = (hash ^ (unsigned char)*c) * 16777619U;
    for (hash ^= hash >> 16;; hash++) {
        struct slot *slot = &strings->slots[hash % SLOT_COUNT];
        if (!slot->id || (slot->kind == kind && strcmp(strings->text + slot->offset, text) == 0))
            return slot;
    }
}

/* 0 if the string has no id and cannot get one. */
static uint32_t intern(struct pftrace *trace, enum string_kind kind, const char *text)
{
    struct strings *strings = trace->strings;
    struct slot *slot = find_slot(strings, kind, text);
    if (slot->id)
        return slot->id;
    size_t size = strlen(text);
    if (size > LONGEST_STRING || is_full(strings))
        return 0;

    *slot = (struct slot){(uint32_t)strings->text_size, (uint16_t)++strings->count, (uint16_t)kind};
    memcpy(strings->text + strings->text_size, text, size + 1);
    strings->text_size += size + 1;
    pft_define_text(trace, kinds[kind].table, slot->id, text);
    return slot->id;
}

void pft_add_string(struct pftrace *trace, enum string_kind kind, const char *text)
{
    uint32_t id = trace->interning ? intern(trace, kind, text) : 0;
    if (id)
        wire_number(&trace->out, kinds[kind].id_field, id);
    else
        wire_text(&trace->out, kinds[kind].text_field, text);
}

enum pftrace_status pftrace_set_interning(struct pftrace *trace, bool enabled)
{
    if (trace)
        trace->interning = enabled;
    return pft_health(trace);
}
