#include "present/opening.h"

#include "analysis/leaks.h"
#include "query/selection.h"

static bool has_shown_line(const struct profile *profile, const uint8_t *hidden)
{
    for (size_t i = 0; i < profile->frames.count; i++) {
        const struct frame *frame = &profile->frames.items[i];
        bool is_code = !(frame->flags & FRAME_HOLDER);
        for (size_t place = 0; is_code && place < frame->position_count; place++) {
            const struct position *position = frame_position(profile, frame, place);
            if (!hidden[place] && position->file && position->line > 0)
                return true;
        }
        hidden += frame_places(frame);
    }
    return false;
}

bool opening_choose(const struct engine *engine, struct opening *opening, struct error *err)
{
    struct profile *profile = engine_profile(engine);
    if (!leaks_can_judge(profile)) {
        *opening = (struct opening){.by = BY_FUNCTION};
        return true;
    }

    *opening = (struct opening){.by = BY_SITE};
    const struct query own_code = {.user_code = true};
    const struct selection selection = {
        .profile = profile,
        .query = &own_code,
        .user_code = engine_user_code(engine),
    };
    uint8_t *hidden = array_new(profile_place_count(profile), 1);
    if (!hidden)
        return error_memory(err);
    bool ok = selection_mark_hidden(&selection, hidden, err);
    if (ok && has_shown_line(profile, hidden))
        *opening = (struct opening){.by = BY_LINE, .user_code = true};
    free(hidden);
    return ok;
}
