#include "api/routes/single.h"

#include "api/tensor/cheap.h"

#include <stdlib.h>

/* Writing a value as text takes some 32 times as long as making it. */
#define TEXT_SLOWDOWN 32

/* For a name that is written nowhere. */
static bool check_name_seeds(const sb_decoded *decoded, const sb_engine *engine, sb_error *error) {
    if (decoded->name && !sb_has_own_stream(engine)) {
        return sb_fail(error, "name",
                       "under engine %s every name gives the same values, and this format holds "
                       "none; leave it out, and for other values give another seed%s",
                       engine->name, engine->takes_after ? ", or after" : "");
    }
    return !decoded->name || !decoded->spec.has_seed2 ||
           sb_fail(error, "name",
                   "name only stands in for seed2, which is given, and this format holds no name; "
                   "leave one of them out");
}

bool sb_answer_single(sb_single_handler *handler, const sb_context *context, const sb_call *call,
                      const sb_fields *fields, sb_reply *reply, sb_error *error) {
    sb_fields own;
    if (!fields && !sb_fields_from_call(context, call, &own, error)) {
        return false;
    }
    fields = fields ? fields : &own;
    sb_decoded decoded;
    if (!sb_fields_decode(fields, &decoded, context->arena, error)) {
        free(decoded.x_data);
        return false;
    }
    decoded.spec.resume = call->resume;
    decoded.spec.progress = context->progress;
    sb_single single = {.context = context, .call = call};
    sb_tensor *tensor = &single.tensor;
    bool answered = sb_tensor_plan(&decoded, tensor, error) &&
                    (tensor->format->carries_name || call->uses_name ||
                     check_name_seeds(&decoded, tensor->plan->engine, error)) &&
                    handler(&single, reply, error);
    reply->borrows_body = fields->upload && reply->body;
    sb_tensor_free(tensor);
    free(single.url.data);
    return answered;
}

bool sb_single_identify(sb_single *single, sb_error *error) {
    if (single->call->skips_identity) {
        return true;
    }
    sb_sha256 hash;
    sb_sha256_begin(&hash);
    if (!sb_identity_add(&single->tensor, &hash, &single->url, single->context->progress, error)) {
        return false;
    }
    single->etag = sb_identity_finish(&hash);
    sb_complete_url(&single->tensor, &single->url);
    return !single->url.failed || sb_fail_no_memory(error);
}

bool sb_single_check_cost(const sb_single *single, uint64_t memory, sb_error *error) {
    const sb_limits *limits = single->context->limits;
    bool fits = sb_tensor_check_cost(limits, &single->tensor, 0, error);
    return sb_check_memory(limits, sb_tensor_memory(&single->tensor) + memory, "shape", error) &&
           fits;
}

bool sb_single_begin_work(const sb_single *single, uint64_t memory, sb_error *error) {
    sb_progress *progress = single->context->progress;
    progress->has_planned = true;
    progress->memory_bytes = sb_tensor_memory(&single->tensor) + memory;
    bool is_cheap = TEXT_SLOWDOWN * sb_share_of_cheap(single->tensor.plan, UINT64_MAX) <= 1 &&
                    progress->memory_bytes <= SB_LITTLE_MEMORY;
    return is_cheap || sb_tell_hook(progress, error);
}
