/* What the routes for a single tensor share: planning it, taking in its x, and identifying it. */
#ifndef SB_API_ROUTES_SINGLE_H
#define SB_API_ROUTES_SINGLE_H

#include "api/reply/call.h"
#include "api/reply/reply.h"
#include "api/tensor/identity.h"

typedef struct {
    const sb_limits *limits;
    sb_call call;
    sb_tensor tensor; /* its shape may be unknown */
    /* These two are set for a known shape, if the answer needs them and the call does. */
    sb_etag etag;
    sb_text url; /* of size 0 if the request is too long for one */
} sb_single;

typedef struct {
    bool (*reply)(sb_single *single, sb_reply *reply, sb_error *error); /* may take the tensor */
    bool needs_identity;
} sb_single_answer;

/* A large x takes steps, which are left to `reply->task`. */
bool sb_answer_fields(const sb_single_answer *answer, const sb_limits *limits, const sb_call *call,
                      const sb_fields *fields, sb_reply *reply, sb_error *error);

#endif
