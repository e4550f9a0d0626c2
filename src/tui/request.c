/* The table of requests, and the way from a key to one. */
#include "tui/request.h"

#include <string.h>

#include "analysis/leaks.h"

#define AS_INFO(name, section, keys, need, help) {section, keys, NEED_##need, help},
const struct request_info requests[REQUEST_NONE] = {REQUESTS(AS_INFO)};

static bool has_word(const char *words, const char *word)
{
    while (*words) {
        size_t length = strcspn(words, " ");
        if (length == strlen(word) && !memcmp(words, word, length))
            return true;
        words += length + (words[length] == ' ');
    }
    return false;
}

enum request request_for_key(const char *key)
{
    if (strcmp(key, " ") == 0)
        key = "Space";
    enum request request = 0;
    while (request < REQUEST_NONE && !has_word(requests[request].keys, key))
        request++;
    return request;
}

struct label request_first_key(enum request request)
{
    struct label key = {0};
    memcpy(key.text, requests[request].keys, strcspn(requests[request].keys, " "));
    return key;
}

bool request_is_offered(enum request request, const struct profile *profile)
{
    switch (requests[request].need) {
    case NEED_HEAP:
        return leaks_can_judge(profile);
    case NEED_SIZES:
        return profile->traits.watches_process;
    case NEED_HOLDERS:
        return profile->traits.has_holders;
    case NEED_BLOCKS:
        return profile->traits.has_blocks;
    case NEED_SPANS:
        return profile->traits.has_spans;
    case NEED_EVENTS:
        return profile->events.count != 0;
    case NEED_NOTHING:
        break;
    }
    return true;
}
