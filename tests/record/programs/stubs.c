/* C code under and above OCaml code. The tests know its lines. */
#include <stdlib.h>

/* As in caml/mlvalues.h, which a linter need not find. */
typedef long value;
value caml_callback(value closure, value argument);
value lose(value size);
value lose_quickly(value size);
value call_back(value closure);

static void *volatile sink;

value lose(value size)
{
    sink = malloc(size >> 1);
    return 1;
}

value lose_quickly(value size)
{
    sink = calloc(1, size >> 1);
    return 1;
}

value call_back(value closure)
{
    caml_callback(closure, 1);
    return 1;
}
