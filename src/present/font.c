#include "present/font.h"

#include <assert.h>
#include <string.h>

#include "base/text.h"

/* In font sizes. */
static double character_width(uint32_t code)
{
    if (code >= 0x1100)
        return 1.05;
    if (code >= 0x80)
        return .8;
    if (strchr("ijlI.,:;'| ", (int)code))
        return .32;
    if (strchr("frt()[]/\\-!", (int)code))
        return .41;
    if (strchr("mwMW%@", (int)code))
        return .97;
    if (strchr("+<>=#&~^", (int)code))
        return .84;
    return code >= 'A' && code <= 'Z' ? .73 : .63;
}

double font_width(const char *text, size_t size, double font_size)
{
    double width = 0;
    for (size_t at = 0; at < size;) {
        uint32_t code;
        size_t length = text_decode(text + at, &code);
        assert(length > 0);
        width += character_width(code);
        at += length;
    }
    return width * font_size;
}
