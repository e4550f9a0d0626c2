#include "export/filters.h"

#include <math.h>

#include "base/text.h"
#include "base/units.h"

struct listing {
    const char *before, *after;
    struct buffer *out;
};

/* `value` is NULL for a switch. */
static void add_option(const struct listing *listing, const char *name, const char *value)
{
    buffer_printf(listing->out, "%s%s%s", listing->before, name, value ? " " : "");
    if (value)
        text_append_printable(listing->out, value);
    buffer_puts(listing->out, listing->after);
}

static void add_list(const struct listing *listing, const char *name, const text_list *values)
{
    for (size_t i = 0; i < values->count; i++)
        add_option(listing, name, values->items[i]);
}

/* Exactly, and in a larger unit where that takes no fraction. Empty for an open end. */
static struct label describe_end(double value, bool is_size)
{
    static const char *const units[] = {"B", "kB", "MB", "GB"};
    struct label label = {""};
    if (!isfinite(value))
        return label;
    size_t unit = 0;
    while (is_size && unit + 1 < COUNT_OF(units) && value > 0 && fmod(value, 1000) == 0) {
        value /= 1000;
        unit++;
    }
    snprintf(label.text, sizeof label.text, "%.15g%s", value, is_size ? units[unit] : "s");
    return label;
}

static void add_interval(const struct listing *listing, const char *name,
                         const struct interval *interval, bool is_size)
{
    if (!interval->given)
        return;
    char text[2 * sizeof(struct label) + 2];
    snprintf(text, sizeof text, "%s..%s", describe_end(interval->low, is_size).text,
             describe_end(interval->high, is_size).text);
    add_option(listing, name, text);
}

static void add_block_filter(const struct listing *listing, const struct block_filter *filter)
{
    add_interval(listing, "allocated", &filter->allocated, false);
    add_interval(listing, "collected", &filter->collected, false);
    add_interval(listing, "lifetime", &filter->lifetime, false);
    add_interval(listing, "size", &filter->size, true);
    for (size_t heap = 0; heap < COUNT_OF(heap_names); heap++)
        if (filter->heaps >> heap & 1)
            add_option(listing, "heap", heap_names[heap]);
    if (filter->promoted)
        add_option(listing, "promoted", NULL);
    char domain[8];
    snprintf(domain, sizeof domain, "%u", filter->domain);
    if (filter->has_domain)
        add_option(listing, "domain", domain);
}

void filters_describe(const struct query *query, const char *before, const char *after,
                      struct buffer *out)
{
    const struct listing listing = {before, after, out};
    if (query->user_code)
        add_option(&listing, "user-code", NULL);
    add_list(&listing, "library", &query->library);
    add_list(&listing, "mine", &query->mine);
    add_list(&listing, "focus", &query->focus);
    add_list(&listing, "ignore", &query->ignore);
    add_list(&listing, "hide", &query->hide);
    add_block_filter(&listing, &query->blocks);
    if (query->path.count > 0 && query->inverted)
        add_option(&listing, "inverted", NULL);
    if (query_starts_anywhere(query))
        add_option(&listing, "anywhere", NULL);
    add_list(&listing, "path", &query->path);
}

void filters_describe_source(const struct session *session, struct buffer *out)
{
    buffer_puts(out, session->name);
    if (session->base)
        buffer_printf(out, " less %s", session->base_name);
}
