/* Times the functions and blocks of a C or C++ program, and prints a record for each call in the
 * form that profview reads from a serial log. It needs GCC or Clang, and no library at all.
 *
 *     #define PROFILE_CLOCK() timer_microseconds()
 *     #define PROFILE_OUTPUT(text) uart_puts(text)
 *     #include <profview_profile.h>
 *
 *     void save(void)
 *     {
 *         PROFILE_FUNCTION();
 *         {
 *             PROFILE_SCOPE("checksum");
 *             ...
 *         }
 *     }
 *
 * PROFILE_CLOCK() gives unsigned microseconds, in 64 bits or in 32 that wrap. PROFILE_OUTPUT(text)
 * prints a string as it is; it gets a whole line in one call if that fits PROFILE_BUFFER_SIZE.
 * Neither may be profiled itself. With PROFILE_DISABLE defined, the macros leave no code.
 *
 * A record is printed when its block is left, in any way but longjmp() or exit(). */

/* SPDX-License-Identifier: MIT
 *
 * Copyright (c) 2026 The profview authors
 *
 * Permission is hereby granted, free of charge, to any person obtaining a copy
 * of this software and associated documentation files (the "Software"), to deal
 * in the Software without restriction, including without limitation the rights
 * to use, copy, modify, merge, publish, distribute, sublicense, and/or sell
 * copies of the Software, and to permit persons to whom the Software is
 * furnished to do so, subject to the following conditions:
 *
 * The above copyright notice and this permission notice shall be included in all
 * copies or substantial portions of the Software.
 *
 * THE SOFTWARE IS PROVIDED "AS IS", WITHOUT WARRANTY OF ANY KIND, EXPRESS OR
 * IMPLIED, INCLUDING BUT NOT LIMITED TO THE WARRANTIES OF MERCHANTABILITY,
 * FITNESS FOR A PARTICULAR PURPOSE AND NONINFRINGEMENT. IN NO EVENT SHALL THE
 * AUTHORS OR COPYRIGHT HOLDERS BE LIABLE FOR ANY CLAIM, DAMAGES OR OTHER
 * LIABILITY, WHETHER IN AN ACTION OF CONTRACT, TORT OR OTHERWISE, ARISING FROM,
 * OUT OF OR IN CONNECTION WITH THE SOFTWARE OR THE USE OR OTHER DEALINGS IN THE
 * SOFTWARE. */
#ifndef PROFVIEW_PROFILE_H
#define PROFVIEW_PROFILE_H

/* Each lasts until the end of the block that it is in, and so must its strings. A colour is a name
 * such as "gold", or "#rrggbb". */
#define PROFILE_FUNCTION() PROFILE_SCOPE(__extension__ __PRETTY_FUNCTION__)
#define PROFILE_SCOPE(name) PROFILE_SCOPE_COLOR(name, "")

#ifdef PROFILE_DISABLE

#define PROFILE_SCOPE_COLOR(name, color) ((void)0)

#else

#if !defined(PROFILE_CLOCK) || !defined(PROFILE_OUTPUT)
#error "define PROFILE_CLOCK() and PROFILE_OUTPUT(text) before including profview_profile.h"
#endif

#include <stddef.h>
#include <stdint.h>

#ifndef PROFILE_BUFFER_SIZE
#define PROFILE_BUFFER_SIZE 256 /* bytes of stack, while a record is printed */
#endif

#define PROFILE_SCOPE_COLOR(name, color)                                                           \
    struct profile_scope PROFILE_VARIABLE(__COUNTER__)                                             \
        __attribute__((cleanup(profile_scope_end), unused)) = {name, color,                        \
                                                               (uint64_t)(PROFILE_CLOCK())}

#define PROFILE_VARIABLE(number) PROFILE_PASTE(profile_scope_, number)
#define PROFILE_PASTE(a, b) a##b

struct profile_scope {
    const char *name, *color;
    uint64_t start;
};

struct profile_line {
    char text[PROFILE_BUFFER_SIZE];
    size_t size;
};

static inline void profile_flush(struct profile_line *line)
{
    line->text[line->size] = '\0';
    line->size = 0;
    PROFILE_OUTPUT(line->text);
}

static inline void profile_put_char(struct profile_line *line, char c)
{
    if (line->size == sizeof line->text - 1)
        profile_flush(line);
    line->text[line->size++] = c;
}

static inline void profile_put_text(struct profile_line *line, const char *text)
{
    while (*text)
        profile_put_char(line, *text++);
}

/* A backslash is written by its number, so that no name can hold a record's marks. */
static inline void profile_put_escaped(struct profile_line *line, const char *text)
{
    for (; *text; text++) {
        unsigned char c = (unsigned char)*text;
        if (c < ' ' || c == '"' || c == '\\') {
            profile_put_text(line, "\\u00");
            profile_put_char(line, "0123456789abcdef"[c >> 4]);
            profile_put_char(line, "0123456789abcdef"[c & 15]);
        } else {
            profile_put_char(line, *text);
        }
    }
}

static inline void profile_put_number(struct profile_line *line, uint64_t number)
{
    char digits[20];
    size_t count = 0;
    do {
        digits[count++] = (char)('0' + number % 10);
        number /= 10;
    } while (number);
    while (count)
        profile_put_char(line, digits[--count]);
}

static inline void profile_scope_end(const struct profile_scope *scope)
{
    uint64_t stop = (uint64_t)(PROFILE_CLOCK());
    struct profile_line line;
    line.size = 0;
    profile_put_text(&line, "\\STATS\\{\"name\": \"");
    profile_put_escaped(&line, scope->name);
    if (*scope->color) {
        profile_put_text(&line, "\", \"color\": \"");
        profile_put_escaped(&line, scope->color);
    }
    profile_put_text(&line, "\", \"start\": ");
    profile_put_number(&line, scope->start);
    profile_put_text(&line, ", \"stop\": ");
    profile_put_number(&line, stop);
    profile_put_text(&line, "}\\STATE\\\n");
    profile_flush(&line);
}

#endif
#endif
