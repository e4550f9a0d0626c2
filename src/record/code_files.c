#include "record/code_files.h"

#include <string.h>

#include "symbols/executable.h"
#include "symbols/image_file.h"

#define OPEN_LIMIT 200 /* a build or a test suite may run thousands of programs */

static bool read_file(struct image *image, const char *path, struct message_text build_id,
                      struct error *err)
{
    if (!image_open(image, path, err))
        return false;
    if (!image->executable ||
        !executable_has_build_id(image->executable, build_id.bytes, build_id.size))
        return error_set(err, "%s: the file was replaced after the program had loaded it", path);
    return image->symbols.count > 0 || executable_read_exports(image, err);
}

static bool try_file(struct image *image, const char *path, struct message_text build_id,
                     struct error *err)
{
    if (read_file(image, path, build_id, err))
        return true;
    image_close(image);
    *image = (struct image){0};
    return false;
}

const struct code_file *code_files_get(struct code_files *files, const char *path,
                                       const char *other_path, struct message_text build_id)
{
    uint64_t id_hash = hash_bytes(build_id.bytes, build_id.size);
    for (size_t i = 0; i < files->list.count; i++) {
        const struct code_file *file = &files->list.items[i];
        if (file->id_hash == id_hash && strcmp(file->path, path) == 0)
            return file;
    }

    if (files->list.count == OPEN_LIMIT)
        code_files_free(files);
    if (!array_push(&files->list, (struct code_file){.path = strdup(path), .id_hash = id_hash}))
        return NULL;
    struct code_file *file = &files->list.items[files->list.count - 1];
    if (!file->path) {
        files->list.count--;
        return NULL;
    }

    struct error trouble, ignored;
    if (try_file(&file->image, path, build_id, &trouble))
        return file;
    if (other_path && try_file(&file->image, other_path, build_id, &ignored))
        return file;
    file->trouble = strdup(trouble.message);
    return file->trouble ? file : NULL;
}

void code_files_free(struct code_files *files)
{
    for (size_t i = 0; i < files->list.count; i++) {
        free(files->list.items[i].path);
        free(files->list.items[i].trouble);
        image_close(&files->list.items[i].image);
    }
    array_free(&files->list);
}
