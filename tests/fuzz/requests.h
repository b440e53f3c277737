/* What must hold between the replies to one request, however it is spelled. */
#ifndef SB_FUZZ_REQUESTS_H
#define SB_FUZZ_REQUESTS_H

#include "tests/fuzz/answers.h"

/* Sends the call to /v1/tensor, /v1/infer and /v1/summary. */
void check_tensor_request(sb_call call);

void check_bundle_request(sb_call call);

#endif
