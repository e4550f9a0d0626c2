#include "export/filters.h"

#include <math.h>

#include "base/text.h"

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

static void add_interval(const struct listing *listing, const char *name,
                         const struct interval *interval, const char *unit)
{
    if (!interval->given)
        return;
    char low[32] = "";
    char high[32] = "";
    if (isfinite(interval->low))
        snprintf(low, sizeof low, "%.15g%s", interval->low, unit);
    if (isfinite(interval->high))
        snprintf(high, sizeof high, "%.15g%s", interval->high, unit);
    char text[sizeof low + sizeof high + 2];
    snprintf(text, sizeof text, "%s..%s", low, high);
    add_option(listing, name, text);
}

static void add_block_filter(const struct listing *listing, const struct block_filter *filter)
{
    add_interval(listing, "allocated", &filter->allocated, "s");
    add_interval(listing, "collected", &filter->collected, "s");
    add_interval(listing, "lifetime", &filter->lifetime, "s");
    add_interval(listing, "size", &filter->size, "B");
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
