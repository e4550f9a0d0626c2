/* Names for top-level values from the files that the compiler wrote. The .cmi has what a module
 * exports, and the .cmt the rest. */
#ifndef HEAP_NAMES_TYPED_FILES_H
#define HEAP_NAMES_TYPED_FILES_H

#include "heap/names/definitions.h"
#include "heap/names/unmarshal.h"
#include "heap/runtime/program.h"

#define DIGEST_SIZE 16

/* Set the first five fields, and leave the rest zero. */
struct typed_files {
    const struct unit *unit;
    const char *module;    /* its readable name */
    const uint8_t *digest; /* of the interface that the program was linked with */
    const struct runtime_version *version;
    struct names *names;

    struct data data;
    datum signature;
};

/* False unless the file is that interface. */
bool typed_files_open(struct typed_files *files, const char *cmi_path);
void typed_files_close(struct typed_files *files);

/* Adds the exported values, and those of exported modules. */
bool typed_files_list_exports(struct typed_files *files, definition_list *list, struct error *err);

/* Adds a definition for each field of the unit's block, which has so many, as a compiler without
 * flambda lays it out. It adds nothing if the file cannot be read or does not fit. */
bool typed_files_list_fields(struct typed_files *files, const char *cmt_path, size_t field_count,
                             definition_list *list, struct error *err);

#endif
