/* What is known of the top-level values of one compilation unit. */
#ifndef HEAP_NAMES_DEFINITIONS_H
#define HEAP_NAMES_DEFINITIONS_H

#include "base/names.h"

#define NO_DEFINITION UINT32_MAX

struct definition {
    name_id name; /* "Shop_store.Events.subscribers" */
    name_id file;
    int32_t line;
    /* The value is somewhere in the module of this name, which is all that is known. */
    bool names_only_module;

    /* It is stored at an address, or else in a field of an earlier definition, which is a module.
     */
    uint64_t address;
    uint32_t module, field;
};

typedef ARRAY(struct definition) definition_list;

#endif
