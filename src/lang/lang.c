#include "lang/lang.h"

#include <string.h>

#include "base/text.h"
#include "lang/c.h"
#include "lang/cpp.h"
#include "lang/ocaml.h"

void lang_readable_name(struct buffer *out, const char *symbol)
{
    if (cpp_demangle(out, symbol))
        return;
    size_t size = c_function_name_size(symbol);
    if (symbol[size] != '\0') {
        buffer_append(out, symbol, size);
        return;
    }
    ocaml_name_from_symbol(out, symbol);
}

void lang_module(struct buffer *out, const char *function, const char *file)
{
    bool in_ocaml_file = file && ocaml_is_source_file(file);
    /* A C function may have a capital too, as "Main" does, but no dot. */
    if (function && (in_ocaml_file || strchr(function, '.'))) {
        size_t size = ocaml_module_size(function);
        if (size > 0) {
            buffer_append(out, function, size);
            return;
        }
    }
    if (in_ocaml_file)
        ocaml_module_from_file(out, file);
    else if (file)
        buffer_puts(out, text_base_name(file));
}
