/* The C library's matcher can be made to take for ever: it writes repetitions out in full, copies
 * what follows an anchor once for each way of reaching it, and backtracks over back-references.
 * So a pattern's cost is bounded before it is compiled, and matching has a deadline. */
#include "query/pattern.h"

#include <ctype.h>
#include <locale.h>
#include <regex.h>
#include <string.h>
#include <time.h>

#include "query/groups.h"

#define SIZE_LIMIT 2000 /* parts of a pattern, with its repetitions written out */
#define NESTING_LIMIT 16
#define EMPTY_LIMIT 12 /* parts of one sequence that can match nothing */
#define SECONDS_LIMIT 3

struct cost {
    size_t size;
    size_t empties; /* anchors and optional parts, along the alternative that has most */
    bool nullable;  /* it can match the empty text */
};

/* One pair of parentheses, or the whole pattern. */
struct level {
    struct cost earlier; /* the alternatives before the present one */
    struct cost branch;  /* the present one, without its last atom */
    struct cost atom;
};

static const struct cost nothing = {0, 0, true};

static void next_atom(struct level *level, struct cost atom)
{
    level->branch.size += level->atom.size;
    level->branch.empties += level->atom.empties;
    level->branch.nullable = level->branch.nullable && level->atom.nullable;
    level->atom = atom;
}

static struct cost end_branch(struct level *level)
{
    next_atom(level, nothing);
    struct cost *all = &level->earlier, branch = level->branch;
    all->size += branch.size + 1;
    branch.empties += branch.nullable && branch.empties + all->nullable ? all->empties + 1 : 0;
    all->empties = branch.empties > all->empties ? branch.empties : all->empties;
    all->nullable = all->nullable || branch.nullable;
    level->branch = nothing;
    return *all;
}

/* Applies the repetition at `*at`, and moves to its last character. */
static bool repeat(struct cost *atom, const char **at)
{
    unsigned long least = **at == '+', most = least + 1;
    if (**at == '{') {
        char *end;
        least = most = strtoul(*at + 1, &end, 10);
        if (*end == ',')
            most = isdigit((unsigned char)end[1]) ? strtoul(end + 1, &end, 10) : least + 1;
        *at = *end == '}' ? end : end - 1;
    }
    if (least > SIZE_LIMIT || most > SIZE_LIMIT || (atom->nullable && atom->size))
        return false;
    most = most ? most : 1;
    *atom = (struct cost){atom->size * most + 1, atom->empties * most, !least};
    return true;
}

/* The last character of the bracket expression that starts here. */
static const char *skip_brackets(const char *at)
{
    at += at[1] == '^';
    at += at[1] == ']';
    while (at[1] && *++at != ']') {
        const char *end = *at == '[' && at[1] && strchr(":.=", at[1])
                              ? strstr(at + 2, (char[]){at[1], ']', '\0'})
                              : NULL;
        at = end ? end + 1 : at;
    }
    return at;
}

static bool is_affordable(const char *pattern)
{
    const struct level fresh = {{0, 0, false}, nothing, nothing};
    const struct cost character = {1, 0, false}, anchor = {1, 1, true};
    struct level levels[NESTING_LIMIT], *level = levels;
    *level = fresh;
    for (const char *at = pattern; *at; at++) {
        if (*at == '(') {
            if (++level == levels + NESTING_LIMIT)
                return false;
            *level = fresh;
        } else if (*at == ')' && level > levels) {
            struct cost inner = end_branch(level--);
            next_atom(level, inner);
        } else if (*at == '|') {
            end_branch(level);
        } else if (strchr("*+?{", *at)) {
            if (!repeat(&level->atom, &at))
                return false;
        } else if (*at == '\\' && at[1]) {
            if (isdigit((unsigned char)*++at))
                return false;
            next_atom(level, strchr("bB<>`'", *at) ? (struct cost){2, 3, true} : character);
        } else {
            next_atom(level, *at == '^' || *at == '$' ? anchor : character);
            at = *at == '[' ? skip_brackets(at) : at;
        }
        if (level->earlier.size + level->branch.size + level->atom.size > SIZE_LIMIT ||
            level->branch.empties + level->atom.empties > EMPTY_LIMIT ||
            level->earlier.empties > EMPTY_LIMIT)
            return false;
    }
    return true;
}

struct matcher {
    regex_t regex;
    const struct profile *profile;
    uint8_t *verdicts; /* for each name: 0 until it is tried, then 1 plus whether it matched */
    size_t unclocked;  /* bytes tried since the clock was read */
    double deadline;
    bool late, failed;
};

static double cpu_seconds(void)
{
    struct timespec time;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static bool matches(struct matcher *matcher, name_id name)
{
    if (name && !matcher->verdicts[name]) {
        const char *text = profile_name(matcher->profile, name);
        int status = regexec(&matcher->regex, text, 0, NULL, 0);
        matcher->verdicts[name] = 1 + (status == 0);
        matcher->failed = matcher->failed || status == REG_ESPACE;
        if ((matcher->unclocked += strlen(text)) > 2000) {
            matcher->unclocked = 0;
            matcher->late = cpu_seconds() > matcher->deadline;
        }
    }
    return matcher->verdicts[name] == 2;
}

static void mark_places(struct matcher *matcher, uint8_t *flags)
{
    const struct profile *profile = matcher->profile;
    for (size_t i = 0; i < profile->frames.count; i++) {
        const struct frame *frame = &profile->frames.items[i];
        for (size_t place = 0; place < frame_places(frame) && !matcher->late; place++) {
            const struct position *position = frame_position(profile, frame, place);
            *flags++ |= matches(matcher, profile_function_at(profile, frame, place)) ||
                        (position && matches(matcher, position->file)) ||
                        (place + 1 == frame_places(frame) && matches(matcher, frame->symbol));
        }
    }
}

static bool compile_and_mark(const char *pattern, const struct profile *profile, uint8_t *flags,
                             struct error *err)
{
    struct matcher matcher = {.profile = profile, .deadline = cpu_seconds() + SECONDS_LIMIT};
    int status = regcomp(&matcher.regex, pattern, REG_EXTENDED | REG_NOSUB);
    if (status == REG_ESPACE)
        return error_memory(err);
    if (status != 0) {
        char cause[128];
        regerror(status, &matcher.regex, cause, sizeof cause);
        return error_usage(err, "the pattern '%.200s' is malformed: %s", pattern, cause);
    }
    matcher.verdicts = array_new(profile->names.texts.count + 1, 1);
    if (matcher.verdicts)
        mark_places(&matcher, flags);
    bool ok = (matcher.verdicts && !matcher.failed) || error_memory(err);
    free(matcher.verdicts);
    regfree(&matcher.regex);
    return ok &&
           (!matcher.late || error_usage(err, "the pattern '%.200s' is past the limit of %d s",
                                         pattern, SECONDS_LIMIT));
}

bool pattern_mark(const char *pattern, const struct profile *profile, uint8_t *flags,
                  struct error *err)
{
    if (!is_affordable(pattern))
        return error_usage(err,
                           "the pattern '%.200s' is past the limit on a pattern's cost: it is too "
                           "long, repeats too much, or has a back-reference",
                           pattern);
    locale_t bytes = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!bytes)
        return error_memory(err);
    locale_t before = uselocale(bytes);
    bool ok = compile_and_mark(pattern, profile, flags, err);
    uselocale(before);
    freelocale(bytes);
    return ok;
}
