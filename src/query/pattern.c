/* Patterns are matched by PCRE2, which has two matchers. The usual one backtracks. It is the faster
 * by far, but it can take for ever on a pattern such as `(.+)+x`, so it runs under a match limit. A
 * name on which it gives up goes to the other one, which follows all alternatives at once and needs
 * no such limit. Both give the same answer, since only the existence of a match is asked.
 *
 * Many long names can still add up, so both matchers call back to have a deadline checked. */
#include "query/pattern.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <inttypes.h>
#include <pcre2.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "base/cancel.h"
#include "base/text.h"
#include "query/pattern_syntax.h"

#define SECONDS_LIMIT 3

/* The match limit, in backtracking steps from one starting point. A long list of alternatives needs
 * many steps without being slow, so the limit grows with the pattern. */
#define LEAST_STEPS 1000
#define STEPS_FOR_A_BYTE 20

/* In ints. The second matcher needs 6 for each alternative under way. */
#define WORKSPACE_SIZE 100000

enum verdict {
    NOT_TRIED,
    MATCHES,
    DIFFERS,
};

struct matcher {
    const char *pattern; /* as the user gave it */
    struct buffer translated;
    const struct profile *profile;
    uint8_t *verdicts; /* for each name */
    bool tries_lines, tries_columns, tries_addresses;
    struct buffer line; /* scratch */
    pcre2_match_data *result;

    pcre2_code *backtracking;
    pcre2_match_context *backtracking_limits;

    /* These three are made when they are first needed. */
    pcre2_code *parallel;
    pcre2_match_context *parallel_limits;
    int *workspace;

    time_t start;        /* on the wall clock */
    double cpu_deadline; /* of this thread, so that a busy machine refuses nothing */
};

/* ---- Limits ---- */

static double cpu_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static int check_deadline(pcre2_callout_block *where, void *context)
{
    (void)where;
    const struct matcher *matcher = context;
    /* time() costs far less than the thread's clock, which cannot run ahead of it. */
    if (time(NULL) - matcher->start < SECONDS_LIMIT)
        return 0;
    return cpu_seconds() > matcher->cpu_deadline ? PCRE2_ERROR_CALLOUT : 0;
}

static pcre2_match_context *new_limits(struct matcher *matcher)
{
    pcre2_match_context *limits = pcre2_match_context_create(NULL);
    if (limits)
        pcre2_set_callout(limits, check_deadline, matcher);
    return limits;
}

static bool refuse_malformed(const struct matcher *matcher, const char *cause, struct error *err)
{
    return error_usage(err, "the pattern '%.200s' is malformed: %s", matcher->pattern, cause);
}

static bool refuse_costly(const struct matcher *matcher, const char *cause, struct error *err)
{
    return error_usage(err, "the pattern '%.200s' is past the limit on a pattern's cost: %s",
                       matcher->pattern, cause);
}

/* For an error code of PCRE2's, from compiling or from matching. */
static bool refuse(const struct matcher *matcher, int code, struct error *err)
{
    PCRE2_UCHAR cause[256];
    pcre2_get_error_message(code, cause, sizeof cause);
    switch (code) {
    case PCRE2_ERROR_NOMEMORY:
    case PCRE2_ERROR_HEAP_FAILED:
        return error_memory(err);
    case PCRE2_ERROR_CALLOUT:
        return error_usage(err, "the pattern '%.200s' is past the limit of %d s", matcher->pattern,
                           SECONDS_LIMIT);
    case PCRE2_ERROR_CLASS_RANGE_ORDER:
    case PCRE2_ERROR_QUANTIFIER_OUT_OF_ORDER:
    case PCRE2_ERROR_UNKNOWN_POSIX_CLASS:
        return refuse_malformed(matcher, (const char *)cause, err);
    default:
        return refuse_costly(matcher, (const char *)cause, err);
    }
}

/* ---- Compiling ---- */

/* NULL on failure. */
static pcre2_code *compile(const struct matcher *matcher, uint32_t options, struct error *err)
{
    int code;
    PCRE2_SIZE offset;
    options |= PCRE2_DOTALL | PCRE2_DOLLAR_ENDONLY;
    pcre2_code *compiled = pcre2_compile((PCRE2_SPTR)matcher->translated.data,
                                         matcher->translated.size, options, &code, &offset, NULL);
    if (!compiled)
        refuse(matcher, code, err);
    return compiled;
}

/* Whether the pattern is just a place, such as "shop.ml:29", with nothing special but its dots. */
static bool is_plain_place(const char *pattern)
{
    const char *colon = strrchr(pattern, ':');
    if (!colon || !colon[1] || strpbrk(pattern, "^$[]|()*+?{}"))
        return false;
    return colon[1 + strspn(colon + 1, "0123456789")] == '\0';
}

static bool prepare_backtracking(struct matcher *matcher, struct error *err)
{
    /* The match limit starts afresh at each starting point, so the deadline is checked at each. */
    buffer_puts(&matcher->translated, "(?C)(?:");
    const char *cause;
    enum syntax_verdict verdict = pattern_translate(matcher->pattern, &matcher->translated, &cause);
    buffer_putc(&matcher->translated, ')');
    if (is_plain_place(matcher->pattern))
        buffer_puts(&matcher->translated, "(?![0-9])"); /* line 29 is not line 290 */
    if (matcher->translated.failed)
        return error_memory(err);
    if (verdict == SYNTAX_MALFORMED)
        return refuse_malformed(matcher, cause, err);
    if (verdict == SYNTAX_TOO_COSTLY)
        return refuse_costly(matcher, cause, err);

    matcher->backtracking = compile(matcher, 0, err);
    if (!matcher->backtracking)
        return false;
    pcre2_jit_compile(matcher->backtracking, PCRE2_JIT_COMPLETE); /* it only makes it faster */

    matcher->backtracking_limits = new_limits(matcher);
    if (!matcher->backtracking_limits)
        return error_memory(err);
    size_t steps = LEAST_STEPS + STEPS_FOR_A_BYTE * strlen(matcher->pattern);
    pcre2_set_match_limit(matcher->backtracking_limits, steps);
    return true;
}

static bool prepare_parallel(struct matcher *matcher, struct error *err)
{
    /* One starting point can take long here, so the deadline is checked at every item. */
    matcher->parallel = compile(matcher, PCRE2_AUTO_CALLOUT | PCRE2_NO_AUTO_POSSESS, err);
    if (!matcher->parallel)
        return false;
    matcher->parallel_limits = new_limits(matcher);
    matcher->workspace = malloc(WORKSPACE_SIZE * sizeof *matcher->workspace);
    if (!matcher->parallel_limits || !matcher->workspace)
        return error_memory(err);
    return true;
}

/* ---- Matching ---- */

static bool gave_up(int status)
{
    return status == PCRE2_ERROR_MATCHLIMIT || status == PCRE2_ERROR_JIT_STACKLIMIT;
}

static bool try_text(struct matcher *matcher, const char *subject, bool *matches, struct error *err)
{
    PCRE2_SPTR text = (PCRE2_SPTR)subject;
    int status = pcre2_match(matcher->backtracking, text, PCRE2_ZERO_TERMINATED, 0, 0,
                             matcher->result, matcher->backtracking_limits);
    if (gave_up(status)) {
        if (!matcher->parallel && !prepare_parallel(matcher, err))
            return false;
        status = pcre2_dfa_match(matcher->parallel, text, PCRE2_ZERO_TERMINATED, 0,
                                 PCRE2_DFA_SHORTEST, matcher->result, matcher->parallel_limits,
                                 matcher->workspace, WORKSPACE_SIZE);
    }
    if (status < 0 && status != PCRE2_ERROR_NOMATCH)
        return refuse(matcher, status, err);
    *matches = status >= 0;
    return true;
}

static bool try_name(struct matcher *matcher, name_id name, struct error *err)
{
    bool matches = false;
    if (!try_text(matcher, profile_name(matcher->profile, name), &matches, err))
        return false;
    matcher->verdicts[name] = matches ? MATCHES : DIFFERS;
    return true;
}

/* Only a pattern such as "shop.ml:29" is tried on lines. Otherwise "2" would match most of them. */
static bool names_a_line(const char *pattern)
{
    for (const char *colon = strchr(pattern, ':'); colon; colon = strchr(colon + 1, ':'))
        if (colon[1] >= '0' && colon[1] <= '9')
            return true;
    return false;
}

/* A site's place has a column too: "shop.ml:29:4". */
static bool names_a_column(const char *pattern)
{
    const char *last = strrchr(pattern, ':');
    if (!last || !names_a_line(last))
        return false;
    const char *line = last;
    while (line > pattern && line[-1] >= '0' && line[-1] <= '9')
        line--;
    return line < last && line > pattern && line[-1] == ':' && !strchr(pattern, '|');
}

static bool try_line(struct matcher *matcher, const struct position *position, bool *matches,
                     struct error *err)
{
    buffer_clear(&matcher->line);
    buffer_printf(&matcher->line, "%s:%d", profile_name(matcher->profile, position->file),
                  (int)position->line);
    if (matcher->tries_columns && position->first_column >= 0)
        buffer_printf(&matcher->line, ":%d", (int)position->first_column);
    if (matcher->line.failed)
        return error_memory(err);
    return try_text(matcher, matcher->line.data, matches, err);
}

/* Whether the pattern is just an address, such as "0x3F0". */
static bool is_plain_address(const char *pattern)
{
    if (!text_starts_with(pattern, "0x") || !pattern[2])
        return false;
    return pattern[2 + strspn(pattern + 2, "0123456789abcdefABCDEF")] == '\0';
}

/* A plain address counts by its value, so that a row's key will do as well as its name. */
static bool try_address(struct matcher *matcher, uint64_t address, bool *matches, struct error *err)
{
    if (is_plain_address(matcher->pattern)) {
        *matches = strtoull(matcher->pattern, NULL, 16) == address;
        return true;
    }
    char name[sizeof "0x" + 2 * sizeof address];
    snprintf(name, sizeof name, "0x%08" PRIx64, address);
    return try_text(matcher, name, matches, err);
}

/* Code without a name is shown by its own address, or by the entry of its function. */
static bool try_nameless(struct matcher *matcher, const struct frame *frame, bool *matches,
                         struct error *err)
{
    if ((frame->flags & FRAME_ADDRESS) && !try_address(matcher, frame->address, matches, err))
        return false;
    if (*matches || !(frame->flags & FRAME_ENTRY))
        return true;
    return try_address(matcher, frame->entry, matches, err);
}

static bool try_place(struct matcher *matcher, const struct frame *frame, size_t place,
                      bool *matches, struct error *err)
{
    const struct position *position = frame_position(matcher->profile, frame, place);
    bool is_outermost = place + 1 == frame_places(frame);
    const name_id names[] = {
        profile_function_at(matcher->profile, frame, place),
        position ? position->file : 0,
        is_outermost ? frame->symbol : 0,
    };
    *matches = false;
    for (size_t i = 0; i < COUNT_OF(names) && !*matches; i++) {
        name_id name = names[i];
        if (!name)
            continue;
        if (matcher->verdicts[name] == NOT_TRIED && !try_name(matcher, name, err))
            return false;
        *matches = matcher->verdicts[name] == MATCHES;
    }
    if (!*matches && matcher->tries_lines && position && position->file && position->line > 0)
        return try_line(matcher, position, matches, err);
    bool is_nameless = is_outermost && !names[0] && !names[1];
    if (!*matches && matcher->tries_addresses && is_nameless)
        return try_nameless(matcher, frame, matches, err);
    return true;
}

static bool mark_places(struct matcher *matcher, uint8_t value, uint8_t *flags, struct error *err)
{
    const struct profile *profile = matcher->profile;
    if (!prepare_backtracking(matcher, err))
        return false;
    matcher->verdicts = array_new(profile->names.texts.count + 1, 1);
    matcher->result = pcre2_match_data_create(1, NULL);
    if (!matcher->verdicts || !matcher->result)
        return error_memory(err);

    for (size_t i = 0; i < profile->frames.count; i++) {
        const struct frame *frame = &profile->frames.items[i];
        for (size_t place = 0; place < frame_places(frame); place++) {
            bool matches;
            if (!try_place(matcher, frame, place, &matches, err))
                return false;
            if (matches)
                *flags = value;
            flags++;
        }
    }
    return true;
}

bool pattern_mark(const char *pattern, const struct profile *profile, uint8_t value, uint8_t *flags,
                  struct error *err)
{
    if (!cancel_check(err))
        return false;
    struct matcher matcher = {
        .pattern = pattern,
        .profile = profile,
        .tries_lines = names_a_line(pattern),
        .tries_columns = names_a_column(pattern),
        .tries_addresses = strstr(pattern, "0x") != NULL, /* or "f" would match many of them */
        .start = time(NULL),
        .cpu_deadline = cpu_seconds() + SECONDS_LIMIT,
    };
    bool ok = mark_places(&matcher, value, flags, err);
    buffer_free(&matcher.translated);
    buffer_free(&matcher.line);
    free(matcher.verdicts);
    free(matcher.workspace);
    pcre2_match_data_free(matcher.result);
    pcre2_code_free(matcher.backtracking);
    pcre2_code_free(matcher.parallel);
    pcre2_match_context_free(matcher.backtracking_limits);
    pcre2_match_context_free(matcher.parallel_limits);
    return ok;
}

bool pattern_check(const char *pattern, const struct profile *profile, struct error *err)
{
    uint8_t *flags = array_new(profile_place_count(profile), 1);
    if (!flags)
        return error_memory(err);
    bool ok = pattern_mark(pattern, profile, 1, flags, err);
    free(flags);
    return ok;
}

bool pattern_occurs(const char *pattern, const struct profile *profile, bool *occurs,
                    struct error *err)
{
    size_t count = profile_place_count(profile);
    uint8_t *flags = array_new(count, 1);
    if (!flags)
        return error_memory(err);
    bool ok = pattern_mark(pattern, profile, 1, flags, err);
    *occurs = ok && memchr(flags, 1, count);
    free(flags);
    return ok;
}
