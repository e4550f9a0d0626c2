/* Symbol lists, which need no libbfd. Addresses and sizes are in hex. Lines are those of `nm`,
 *
 *     ADDRESS [SIZE] TYPE NAME
 *
 * or those of a listing that can also give source lines:
 *
 *     type pie|exec
 *     func ADDRESS SIZE NAME
 *     line ADDRESS LINE FILE
 */
#ifndef SYMBOLS_LISTING_H
#define SYMBOLS_LISTING_H

#include "read/input.h"
#include "symbols/image.h"

/* Other lines are passed over, but a file with no symbol at all is an error. */
bool listing_read(struct image *image, struct input *input, struct error *err);

#endif
