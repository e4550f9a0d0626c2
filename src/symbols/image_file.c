#include "symbols/image_file.h"

#include "read/open.h"
#include "symbols/executable.h"
#include "symbols/listing.h"

static bool read_image(struct image *image, struct input *input, const char *path,
                       struct error *err)
{
    size_t size;
    const uint8_t *head = input_peek(input, EXECUTABLE_HEAD_SIZE, &size);
    if (!executable_probe(head, size))
        return listing_read(image, input, err);
    if (!input_is_seekable(input))
        return error_set(err, "an executable must be a plain file: not compressed, nor a pipe");
    return executable_read(image, path, head, err);
}

bool image_open(struct image *image, const char *path, struct error *err)
{
    struct input *input = input_open(path, NULL, err);
    if (!input)
        return error_prefix(err, "%s", path);
    bool ok = read_image(image, input, path, err);
    input_close(input);
    if (!ok)
        return error_prefix(err, "%s", path);
    image_finish(image);
    return true;
}

void image_close(struct image *image)
{
    executable_close(image->executable);
    image_free(image);
}
