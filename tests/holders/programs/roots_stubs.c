#include <caml/callback.h>
#include <caml/memory.h>

static value kept;

value keep_in_c(value data)
{
    kept = data;
    caml_register_generational_global_root(&kept);
    return Val_unit;
}

value hold_in_c(value data, value function)
{
    CAMLparam2(data, function);
    CAMLreturn(caml_callback(function, Val_unit));
}
