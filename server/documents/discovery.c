/* /v1/ops and /v1/engines: core's tables as JSON. */
#include "api/formats/format.h"
#include "core/base/spelling.h"
#include "core/dtypes/blocks.h"
#include "core/math/libm.h"
#include "core/ops/calls.h"
#include "server/documents/json_reply.h"
#include "server/documents/routes.h"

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
    for (size_t i = 0; (set & SB_BLOCK_TYPES) && i < SB_BLOCK_COUNT; i++) {
        json_array_append_new(names, json_string(sb_blocks[i].name));
    }
    return names;
}

static const char *default_dtype(const sb_sampler *sampler) {
    return sampler->dtypes == SB_BLOCK_TYPES ? sb_blocks->name
                                             : sb_dtypes[sampler->default_dtype].name;
}

static json_t *split_words(const char *words) {
    json_t *list = json_array();
    for (; words && *words; words += *words == ' ') {
        size_t length = strcspn(words, " ");
        json_array_append_new(list, json_stringn(words, length));
        words += length;
    }
    return list;
}

static json_t *describe_attr(const sb_op_attr *attr) {
    static const char *const kinds[] = {
        [SB_ATTR_REAL] = "real",    [SB_ATTR_INTEGER] = "integer", [SB_ATTR_FLAG] = "flag",
        [SB_ATTR_NUMBER] = "value", [SB_ATTR_VALUE] = "value",     [SB_ATTR_VALUES] = "values",
        [SB_ATTR_REALS] = "reals"};
    bool is_required = attr->presence == SB_REQUIRED;
    json_t *fallback = is_required || isnan(attr->fallback) ? json_null()
                       : attr->kind == SB_ATTR_FLAG         ? json_boolean(attr->fallback != 0)
                                                            : json_real(attr->fallback);
    return json_pack("{ss ss sb so so}", "name", attr->name, "kind", kinds[attr->kind], "required",
                     is_required, "default", fallback, "aliases", split_words(attr->aliases));
}

static json_t *describe_op(const sb_op *op) {
    json_t *attrs = json_array();
    for (const sb_op_attr *attr = op->attrs; attr->name; attr++) {
        json_array_append_new(attrs, describe_attr(attr));
    }
    json_t *engines = json_array();
    for (size_t i = 0; i < sb_engine_count; i++) {
        if (sb_engine_sampler(sb_engines[i], sb_engines[i]->release, op, NULL)) {
            json_array_append_new(engines, json_string(sb_engines[i]->name));
        }
    }
    const sb_engine *usual = &sb_engine_philox;
    const sb_sampler *sampler = sb_engine_sampler(usual, usual->release, op, NULL);
    return json_pack("{ss so ss so so ss? so}", "name", op->name, "aliases",
                     split_words(op->aliases), "summary", op->summary, "attrs", attrs, "dtypes",
                     dtype_names(sb_engine_dtypes(usual, usual->release, op)), "default_dtype",
                     sampler ? default_dtype(sampler) : NULL, "engines", engines);
}

static json_t *describe_dtype(const sb_dtype *dtype) {
    json_t *formats = json_array();
    for (const sb_format *const *format = sb_formats; *format; format++) {
        if (sb_format_carries(*format, dtype)) {
            json_array_append_new(formats, json_string((*format)->name));
        }
    }
    return json_pack("{ss si si so so}", "name", dtype->name, "bytes", (int)dtype->size, "bits",
                     dtype->bits, "aliases", split_words(dtype->aliases), "formats", formats);
}

static json_t *describe_blocks(void) {
    json_t *blocks = json_array();
    for (const sb_block *block = sb_blocks; block < sb_blocks + SB_BLOCK_COUNT; block++) {
        json_array_append_new(blocks, json_pack("{ss si si si si sf sf}", "name", block->name,
                                                "number", (int)block->gguf_number, "weights",
                                                (int)block->weights, "bytes", (int)block->bytes,
                                                "scale_at", (int)block->scale_at, "rms", block->rms,
                                                "shift", block->shift));
    }
    return blocks;
}

static json_t *describe_ops(void) {
    json_t *ops = json_array(), *dtypes = json_array(), *formats = json_array();
    for (size_t i = 0; i < SB_OP_COUNT; i++) {
        json_array_append_new(ops, describe_op(&sb_ops[i]));
    }
    for (const sb_dtype *dtype = sb_dtypes; dtype < sb_dtypes + SB_DTYPE_COUNT; dtype++) {
        json_array_append_new(dtypes, describe_dtype(dtype));
    }
    for (const sb_format *const *format = sb_formats; *format; format++) {
        json_array_append_new(formats, json_string((*format)->name));
    }
    return json_pack("{so so so so}", "ops", ops, "dtypes", dtypes, "blocks", describe_blocks(),
                     "formats", formats);
}

/* `names` has one for each bit from the lowest, and ends at NULL. */
static json_t *bit_names(unsigned bits, const char *const *names) {
    json_t *list = json_array();
    for (; *names; names++, bits >>= 1) {
        if (bits & 1) {
            json_array_append_new(list, json_string(*names));
        }
    }
    return list;
}

static bool runs_on_gpu(const sb_engine *engine) {
    sb_dtype_set matched = 0;
    for (size_t i = 0; i < engine->sampler_count; i++) {
        matched |= engine->samplers[i].matched_dtypes;
    }
    return matched != 0;
}

static json_t *own_defaults(const sb_engine *engine, const sb_op *op) {
    json_t *defaults = json_object();
    const sb_framework_call *call = sb_framework_call_find(op->name, engine->name);
    for (size_t i = 0; call && i < SB_MOST_CALL_DEFAULTS && call->defaults[i].name; i++) {
        json_object_set_new(defaults, sb_op_attr_find(op, call->defaults[i].name)->name,
                            json_real(call->defaults[i].value));
    }
    return defaults;
}

static json_t *describe_sampler(const sb_engine *engine, const sb_op *op,
                                const sb_sampler *sampler) {
    static const char *const slice_costs[] = {[SB_SLICE_DIRECT] = "direct",
                                              [SB_SLICE_JUMP] = "jump",
                                              [SB_SLICE_REPLAY] = "replay",
                                              [SB_SLICE_WHOLE] = "whole"};
    static const char *const sampler_takes[] = {"seed2", "key_path",   "x", "strided",
                                                "rows",  "population", NULL};
    _Static_assert(SB_TAKES_POPULATION == 1 << 5, "each bit has its name");
    json_t *takes = bit_names(sampler->takes, sampler_takes);
    if (engine->takes_offset) {
        json_array_append_new(takes, json_string("offset"));
    }
    if (engine->takes_spare) {
        json_array_append_new(takes, json_string("spare"));
    }
    if (engine->find_device) {
        json_array_append_new(takes, json_string("device"));
    }
    if (engine->versions) {
        json_array_append_new(takes, json_string("version"));
    }
    sb_dtype_set libm = sampler->libm_dtypes & sampler->dtypes;
    json_t *row = json_pack(
        "{ss so ss sb so so ss ss? ss?}", "op", op->name, "dtypes", dtype_names(sampler->dtypes),
        "default_dtype", default_dtype(sb_engine_sampler(engine, engine->release, op, NULL)),
        "libm", libm != 0, "libm_dtypes", dtype_names(libm), "takes", takes, "slice_cost",
        slice_costs[sampler->slice_cost], "call", sampler->call, "note", sampler->note);
    json_object_set_new(row, "defaults", own_defaults(engine, op));
    if (runs_on_gpu(engine)) {
        sb_dtype_set matched = sampler->matched_dtypes & sampler->dtypes;
        json_object_update_new(row, json_pack("{ss so}", "evidence", matched ? "gpu" : "source",
                                              "matched_dtypes", dtype_names(matched)));
    }
    return row;
}

static json_t *describe_calls(const sb_engine *engine) {
    json_t *calls = json_array();
    for (size_t i = 0; i < sb_framework_call_count; i++) {
        const sb_framework_call *call = &sb_framework_calls[i];
        if (call->arguments && sb_spelled_as(engine->name, call->engines) &&
            sb_engine_dtypes(engine, engine->release, &sb_ops[call->op])) {
            json_array_append_new(calls,
                                  json_pack("{so ss ss so}", "modules", split_words(call->modules),
                                            "function", call->function, "op", sb_ops[call->op].name,
                                            "arguments", split_words(call->arguments)));
        }
    }
    return calls;
}

static json_t *describe_versions(const sb_versions *versions) {
    return versions ? json_pack("{ss ss}", "first", sb_release_text(versions->first).text, "last",
                                sb_release_text(versions->last).text)
                    : NULL;
}

static json_t *describe_engine(const sb_engine *engine) {
    json_t *rows = json_array(), *not_offered = json_object();
    for (const sb_op *op = sb_ops; op < sb_ops + SB_OP_COUNT; op++) {
        const sb_sampler *first = sb_engine_sampler(engine, engine->release, op, NULL);
        for (size_t i = 0; first && i < engine->sampler_count; i++) {
            const sb_sampler *row = &engine->samplers[i];
            if (row->op == first->op && sb_release_in(engine->release, row->releases)) {
                json_array_append_new(rows, describe_sampler(engine, op, row));
            }
        }
        if (!first && engine->why_not[op->id]) {
            json_object_set_new(not_offered, op->name, json_string(engine->why_not[op->id]));
        }
    }
    static const char *const seed_forms[] = {"list", "wide", "signed", "pair", NULL};
    _Static_assert(SB_SEED_PAIR == 1 << 3, "each bit has its name");
    return json_pack("{ss so ss so ss? ss? sb so so so so*}", "name", engine->name, "aliases",
                     split_words(engine->aliases), "reference", engine->reference, "seed_forms",
                     bit_names(engine->seed_forms, seed_forms), "seeding", engine->seeding,
                     "quirks", engine->quirks, "after", engine->takes_after, "ops", rows,
                     "not_offered", not_offered, "calls", describe_calls(engine), "versions",
                     describe_versions(engine->versions));
}

static json_t *describe_engines(void) {
    json_t *engines = json_array();
    for (size_t i = 0; i < sb_engine_count; i++) {
        json_array_append_new(engines, describe_engine(sb_engines[i]));
    }
    char fingerprint[17];
    snprintf(fingerprint, sizeof fingerprint, "%016" PRIx64, SB_LIBM_FINGERPRINT);
    return json_pack("{s{ss sb} so}", "libm", "fingerprint", fingerprint, "matches_reference", true,
                     "engines", engines);
}

bool sb_route_ops(const sb_context *context, const sb_call *call, sb_reply *reply,
                  sb_error *error) {
    (void)context;
    static _Atomic(char *) kept;
    return sb_refuse_query(call, error) && sb_reply_constant(&kept, describe_ops, reply, error);
}

bool sb_route_engines(const sb_context *context, const sb_call *call, sb_reply *reply,
                      sb_error *error) {
    (void)context;
    static _Atomic(char *) kept;
    return sb_refuse_query(call, error) && sb_reply_constant(&kept, describe_engines, reply, error);
}
