/* The body of a single tensor. */
#ifndef SB_API_BODY_SINGLE_H
#define SB_API_BODY_SINGLE_H

#include "api/body/body.h"

/* Takes the header and the tensor over, unless memory runs out at once. No read of it can fail. */
sb_body *sb_single_body(sb_text *header, sb_tensor *tensor, sb_error *error);

/* NULL for any other body, or none. */
const sb_plan *sb_single_plan(const sb_body *body);

#endif
