/* /api/export: a file, sent while it is written. */
#ifndef HTTP_DOWNLOAD_H
#define HTTP_DOWNLOAD_H

#include "http/message.h"
#include "http/served.h"

/* The download holds its edition and its place at the gate until the last byte is written. */
bool download_answer(struct served *served, const struct request *request,
                     struct response *response, struct error *err);

#endif
