/* A request that comes as text, from a command or the library, and not in a call. */
#include "api/bundle/request.h"
#include "api/input/upload.h"
#include "api/json/mistakes.h"
#include "api/routes/routes.h"

static bool take_named_file(const sb_context *context, const sb_text_request *request,
                            sb_fields *fields, sb_error *error) {
    const char *x = sb_json_string(fields->values[SB_FIELD_X]);
    if (!x || x[0] != '@' || !request->read_upload) {
        return true;
    }
    size_t size;
    char *file = request->read_upload(x + 1, &size);
    fields->values[SB_FIELD_X] = NULL;
    fields->upload = sb_upload_read(context, file, size, error);
    return fields->upload != NULL;
}

static bool answer_single(const sb_context *context, const sb_call *call, sb_text_request *request,
                          sb_fields fields, sb_reply *reply, sb_error *error) {
    const sb_json **format = &fields.values[SB_FIELD_FORMAT];
    request->names_format = *format != NULL;
    const char *name = request->format ? request->format : *format ? NULL : request->default_format;
    sb_json named = sb_json_of_text(name ? name : "");
    *format = name ? &named : *format;
    return take_named_file(context, request, &fields, error) &&
           sb_answer_tensor(context, call, &fields, reply, error);
}

bool sb_answer_text(const sb_context *context, sb_text_request *request, sb_reply *reply,
                    sb_error *error) {
    const sb_call call = {.method = SB_GET,
                          .skips_identity = request->skips_identity,
                          .uses_name = request->by_parts};
    const sb_limits *limits = context->limits;
    const char *text = request->text;
    size_t size = request->size;
    sb_fields fields;
    if (size > limits->json_body_bytes) {
        return sb_check_is_text(text, size, NULL, error) &&
               sb_check_body_size(limits, false, size, error);
    }
    if (sb_is_query_text(text, size)) {
        return sb_fields_from_query_text(context, text, size, &fields, error) &&
               answer_single(context, &call, request, fields, reply, error);
    }
    const sb_json *json = sb_json_parse_bundle(context, text, size, error);
    if (sb_is_bundle(json)) {
        return sb_answer_bundle(context, &call, json, request, reply, error);
    }
    return json &&
           sb_check_limit(limits, &limits->json_values, sb_json_count(json, NULL), NULL, error) &&
           sb_fields_from_object(json, &fields, context->arena, error) &&
           answer_single(context, &call, request, fields, reply, error);
}
