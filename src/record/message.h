/* Takes apart one message from a channel. The program could have written anything there, so a read
 * past the end gives 0 and is remembered. */
#ifndef RECORD_MESSAGE_H
#define RECORD_MESSAGE_H

#include <stddef.h>

#include "agent/channel.h"

struct message {
    const uint64_t *at, *end;
    bool is_unsound;
};

/* It is not NUL-terminated. */
struct message_text {
    const char *bytes;
    size_t size;
};

static inline size_t message_words_left(const struct message *message)
{
    return message->end - message->at;
}

static inline uint64_t message_take(struct message *message)
{
    if (message->at < message->end)
        return *message->at++;
    message->is_unsound = true;
    return 0;
}

static inline struct message_text message_take_text(struct message *message)
{
    uint64_t size = message_take(message);
    if (size > message_words_left(message) * sizeof *message->at) {
        message->is_unsound = true;
        return (struct message_text){"", 0};
    }
    struct message_text text = {(const char *)message->at, size};
    message->at += text_words(size) - 1;
    return text;
}

#endif
