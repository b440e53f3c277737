/* What the routes for a single tensor share. */
#ifndef SB_API_ROUTES_SINGLE_H
#define SB_API_ROUTES_SINGLE_H

#include "api/routes/routes.h"
#include "api/tensor/identity.h"

typedef struct {
    const sb_context *context;
    const sb_call *call;
    sb_tensor tensor; /* its shape may be unknown */
    sb_etag etag;
    sb_text url; /* of size 0 if the request is too long for one */
} sb_single;

/* It may take the tensor over. */
typedef bool sb_single_handler(sb_single *single, sb_reply *reply, sb_error *error);

/* Plans the tensor for the handler. With NULL for `fields`, it reads those of the call. */
bool sb_answer_single(sb_single_handler *handler, const sb_context *context, const sb_call *call,
                      const sb_fields *fields, sb_reply *reply, sb_error *error);

/* Sets the ETag and the URL, unless the call skips them. The shape must be known. */
bool sb_single_identify(sb_single *single, sb_error *error);

/* Checks the limits on reading all of the tensor, with `memory` bytes beside it. A refusal is added
 * to one that `error` holds, as by sb_check_limit. */
bool sb_single_check_cost(const sb_single *single, uint64_t memory, sb_error *error);

/* Call it when every check is passed, before a reply is computed with `memory` bytes. */
bool sb_single_begin_work(const sb_single *single, uint64_t memory, sb_error *error);

#endif
