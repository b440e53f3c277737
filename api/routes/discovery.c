/* /v1/ops and /v1/engines: core's tables as JSON. */
#include "api/formats/format.h"
#include "api/routes/routes.h"
#include "core/math/libm.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

static json_t *dtype_names(sb_dtype_set set) {
    json_t *names = json_array();
    for (size_t i = 0; i < SB_DTYPE_COUNT; i++) {
        if (sb_dtype_in(&sb_dtypes[i], set)) {
            json_array_append_new(names, json_string(sb_dtypes[i].name));
        }
    }
    return names;
}

static json_t *split_words(const char *words) {
    json_t *list = json_array();
    for (; *words; words += *words == ' ') {
        size_t length = strcspn(words, " ");
        json_array_append_new(list, json_stringn(words, length));
        words += length;
    }
    return list;
}

static json_t *describe_op(const sb_op *op) {
    json_t *attrs = json_array();
    for (const sb_op_attr *attr = op->attrs; attr->name; attr++) {
        json_array_append_new(attrs,
                              json_pack("{ss so so}", "name", attr->name, "default",
                                        attr->presence == SB_REQUIRED || isnan(attr->fallback)
                                            ? json_null()
                                            : json_real(attr->fallback),
                                        "aliases", split_words(attr->aliases)));
    }
    json_t *engines = json_array();
    for (size_t i = 0; i < sb_engine_count; i++) {
        if (sb_engine_sampler(sb_engines[i], op, NULL)) {
            json_array_append_new(engines, json_string(sb_engines[i]->name));
        }
    }
    const sb_sampler *sampler = sb_engine_sampler(&sb_engine_philox, op, NULL);
    return json_pack("{ss so ss so so ss? so}", "name", op->name, "aliases",
                     split_words(op->aliases), "summary", op->summary, "attrs", attrs, "dtypes",
                     dtype_names(sb_engine_dtypes(&sb_engine_philox, op)), "default_dtype",
                     sampler ? sb_dtypes[sampler->default_dtype].name : NULL, "engines", engines);
}

bool sb_route_ops(const sb_limits *limits, const sb_call *call, sb_reply *reply, sb_error *error) {
    (void)limits;
    json_t *ops = json_array(), *dtypes = json_array(), *formats = json_array();
    for (size_t i = 0; i < SB_OP_COUNT; i++) {
        json_array_append_new(ops, describe_op(&sb_ops[i]));
    }
    for (const sb_dtype *dtype = sb_dtypes; dtype < sb_dtypes + SB_DTYPE_COUNT; dtype++) {
        json_array_append_new(dtypes,
                              json_pack("{ss si so}", "name", dtype->name, "bytes",
                                        (int)dtype->size, "aliases", split_words(dtype->aliases)));
    }
    for (const sb_format *const *format = sb_formats; *format; format++) {
        json_array_append_new(formats, json_string((*format)->name));
    }
    return sb_refuse_query(call, error) &&
           sb_reply_json(reply,
                         json_pack("{so so so}", "ops", ops, "dtypes", dtypes, "formats", formats),
                         error);
}

static json_t *describe_sampler(const sb_engine *engine, const sb_op *op,
                                const sb_sampler *sampler) {
    static const char *const slice_costs[] = {[SB_SLICE_DIRECT] = "direct",
                                              [SB_SLICE_JUMP] = "jump",
                                              [SB_SLICE_REPLAY] = "replay",
                                              [SB_SLICE_WHOLE] = "whole"};
    json_t *takes = json_pack("[s* s* s*]", sampler->takes & SB_TAKES_SEED2 ? "seed2" : NULL,
                              sampler->takes & SB_TAKES_KEY_PATH ? "key_path" : NULL,
                              sampler->takes & SB_TAKES_X ? "x" : NULL);
    sb_dtype_set libm = sampler->libm_dtypes & sampler->dtypes;
    return json_pack(
        "{ss so ss sb so so ss ss? ss?}", "op", op->name, "dtypes", dtype_names(sampler->dtypes),
        "default_dtype", sb_dtypes[sb_engine_sampler(engine, op, NULL)->default_dtype].name, "libm",
        libm != 0, "libm_dtypes", dtype_names(libm), "takes", takes, "slice_cost",
        slice_costs[sampler->slice_cost], "call", sampler->call, "note", sampler->note);
}

static json_t *describe_engine(const sb_engine *engine) {
    json_t *rows = json_array(), *not_offered = json_object();
    for (const sb_op *op = sb_ops; op < sb_ops + SB_OP_COUNT; op++) {
        const sb_sampler *first = sb_engine_sampler(engine, op, NULL);
        for (size_t i = 0; first && i < engine->sampler_count; i++) {
            if (engine->samplers[i].op == first->op) {
                json_array_append_new(rows, describe_sampler(engine, op, &engine->samplers[i]));
            }
        }
        if (engine->why_not[op->id]) {
            json_object_set_new(not_offered, op->name, json_string(engine->why_not[op->id]));
        }
    }
    return json_pack("{ss ss ss? ss? sb so so}", "name", engine->name, "reference",
                     engine->reference, "seeding", engine->seeding, "quirks", engine->quirks,
                     "after", engine->takes_after, "ops", rows, "not_offered", not_offered);
}

bool sb_route_engines(const sb_limits *limits, const sb_call *call, sb_reply *reply,
                      sb_error *error) {
    (void)limits;
    json_t *engines = json_array();
    for (size_t i = 0; i < sb_engine_count; i++) {
        json_array_append_new(engines, describe_engine(sb_engines[i]));
    }
    char fingerprint[17];
    snprintf(fingerprint, sizeof fingerprint, "%016" PRIx64, sb_libm_fingerprint());
    return sb_refuse_query(call, error) &&
           sb_reply_json(reply,
                         json_pack("{s{ss sb} so}", "libm", "fingerprint", fingerprint,
                                   "matches_reference", sb_libm_fingerprint() == SB_REFERENCE_LIBM,
                                   "engines", engines),
                         error);
}
