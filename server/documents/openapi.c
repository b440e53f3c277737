/* /openapi.json. The file beside this one holds what only a person can write. All that the
 * tables know, and all that every operation repeats, is filled in here. */
#include "api/formats/format.h"
#include "api/input/query.h"
#include "core/base/spelling.h"
#include "core/dtypes/blocks.h"
#include "server/documents/embedded.h"
#include "server/documents/json_reply.h"
#include "server/documents/routes.h"

#include <stdio.h>
#include <string.h>

static json_t *reference(const char *section, const char *name) {
    return json_pack("{s s+++}", "$ref", "#/components/", section, "/", name);
}

static json_t *enum_of(json_t *schemas, const char *name) {
    json_t *names = json_array();
    json_object_set_new(schemas, name, json_pack("{ss so}", "type", "string", "enum", names));
    return json_object_get(json_object_get(schemas, name), "enum");
}

static void add_names(json_t *schemas) {
    json_t *ops = enum_of(schemas, "OpName"), *dtypes = enum_of(schemas, "DtypeName"),
           *engines = enum_of(schemas, "EngineName"), *formats = enum_of(schemas, "FormatName");
    for (size_t i = 0; i < SB_OP_COUNT; i++) {
        json_array_append_new(ops, json_string(sb_ops[i].name));
    }
    for (size_t i = 0; i < SB_DTYPE_COUNT; i++) {
        json_array_append_new(dtypes, json_string(sb_dtypes[i].name));
    }
    for (size_t i = 0; i < SB_BLOCK_COUNT; i++) {
        json_array_append_new(dtypes, json_string(sb_blocks[i].name));
    }
    for (size_t i = 0; i < sb_engine_count; i++) {
        json_array_append_new(engines, json_string(sb_engines[i]->name));
    }
    for (const sb_format *const *format = sb_formats; *format; format++) {
        json_array_append_new(formats, json_string((*format)->name));
    }
}

static json_t *describe_attr(const char *spelling) {
    static const char *const schemas[] = {
        [SB_ATTR_REAL] = "Number",    [SB_ATTR_INTEGER] = "Whole", [SB_ATTR_FLAG] = "Flag",
        [SB_ATTR_NUMBER] = "Number",  [SB_ATTR_VALUE] = "Value",   [SB_ATTR_VALUES] = "ValueList",
        [SB_ATTR_REALS] = "ValueList"};
    sb_phrase ops = {""};
    for (const sb_op *op = sb_ops; op < sb_ops + SB_OP_COUNT; op++) {
        if (sb_op_attr_find(op, spelling)) {
            sb_phrase_list(&ops, op->name);
        }
    }
    json_t *schema = reference("schemas", schemas[sb_any_attr(spelling)->kind]);
    json_object_set_new(schema, "description", json_sprintf("An attribute of %s.", ops.text));
    return schema;
}

static void add_attrs(json_t *attrs) {
    for (const sb_op *op = sb_ops; op < sb_ops + SB_OP_COUNT; op++) {
        for (const sb_op_attr *attr = op->attrs; attr->name; attr++) {
            char spellings[128], *rest = spellings;
            snprintf(spellings, sizeof spellings, "%s %s", attr->name, attr->aliases);
            while (rest && *rest) {
                const char *spelling = strsep(&rest, " ");
                json_object_set_new(attrs, spelling, describe_attr(spelling));
            }
        }
    }
}

/* A query holds a list or an object as text. OpenAPI has `content` for JSON, but generators of
 * clients do not know it. */
static json_t *query_schema(json_t *schema, sb_query_spelling spelling) {
    if (spelling == SB_AS_JSON) {
        return json_pack("{ss ss sO}", "type", "string", "contentMediaType", "application/json",
                         "contentSchema", schema);
    }
    const char *target = json_string_value(json_object_get(schema, "$ref"));
    json_t *copy = json_copy(schema);
    if (spelling == SB_AS_EITHER || (target && strstr(target, "List"))) {
        json_object_update_new(copy, reference("schemas", "Text"));
    }
    return copy;
}

/* Lists a query parameter in `list`, and defines it unless the file does. */
static void add_parameter(json_t *components, json_t *list, const char *name, json_t *schema,
                          sb_query_spelling spelling) {
    json_object_update_missing_new(json_object_get(components, "parameters"),
                                   json_pack("{s{ss ss so}}", name, "name", name, "in", "query",
                                             "schema", query_schema(schema, spelling)));
    json_array_append_new(list, reference("parameters", name));
}

static json_t *properties_of(json_t *components, const char *schema) {
    return json_object_get(json_object_get(json_object_get(components, "schemas"), schema),
                           "properties");
}

/* Returns the query's parameters but op, which each operation describes in its own way. A field
 * that the file does not describe takes any value. */
static json_t *add_fields(json_t *components) {
    json_t *fields = properties_of(components, "TensorRequest"), *list = json_array();
    for (size_t i = 0; i < SB_FIELD_COUNT; i++) {
        const char *name = sb_field_names[i];
        json_object_update_missing_new(fields, json_pack("{s{}}", name));
        if (i != SB_FIELD_OP && i != SB_FIELD_ATTRS) {
            add_parameter(components, list, name, json_object_get(fields, name),
                          sb_query_spellings[i]);
        }
    }
    const char *name;
    json_t *attrs = properties_of(components, "Attrs"), *schema;
    add_attrs(attrs);
    json_object_foreach(attrs, name, schema) {
        add_parameter(components, list, name, schema, SB_AS_TEXT);
    }
    return list;
}

/* Other objects take most of a request's fields too. */
static void share_fields(json_t *components) {
    static const char *const lacks[][2] = {{"Lengths", "x format patches"},
                                           {"BundleRequest", "x name"},
                                           {"BundleRule", "x name format"},
                                           {"BundleTensor", "name format"},
                                           {"BundleDraw", "format"}};
    for (size_t i = 0; i < SB_COUNT_OF(lacks); i++) {
        const char *name;
        json_t *schema;
        json_object_foreach(properties_of(components, "TensorRequest"), name, schema) {
            if (!sb_spelled_as(name, lacks[i][1])) {
                json_object_set(properties_of(components, lacks[i][0]), name, schema);
            }
        }
    }
}

/* Says the same in other words, for openapi-python-client. Given additionalProperties false, its
 * from_dict silently drops what it does not know, such as an attribute beside op. Given a property
 * called cast, it hides typing.cast behind a variable, and fails. */
static void reword_request(json_t *schema) {
    const char *name;
    json_t *properties = json_object_get(schema, "properties"), *names = json_array(), *property;
    json_object_foreach(properties, name, property) {
        json_array_append_new(names, json_string(name));
    }
    json_object_del(schema, "additionalProperties");
    json_object_set_new(schema, "propertyNames", json_pack("{so}", "enum", names));
    property = json_object_get(properties, "cast");
    if (property) {
        json_object_set_new(schema, "patternProperties", json_pack("{sO}", "^cast$", property));
        json_object_del(properties, "cast");
    }
}

static void reword_requests(json_t *components) {
    const char *name;
    json_t *schema;
    json_object_foreach(json_object_get(components, "schemas"), name, schema) {
        if (json_object_get(properties_of(components, name), "attrs") ||
            strcmp(name, "Attrs") == 0) {
            reword_request(schema);
        }
    }
}

/* The statuses that the server can give before any route sees the request. */
static void add_common_responses(json_t *operation) {
    static const char *const statuses[] = {"400", "401", "414", "431", "503"};
    bool needs_no_token = json_object_get(operation, "security") != NULL;
    for (size_t i = 0; i < SB_COUNT_OF(statuses); i++) {
        if (!needs_no_token || strcmp(statuses[i], "401") != 0) {
            json_object_update_missing_new(
                json_object_get(operation, "responses"),
                json_pack("{so}", statuses[i], reference("responses", statuses[i])));
        }
    }
}

static json_t *head_of(json_t *get) {
    json_t *responses = json_object(), *response;
    const char *status, *id = json_string_value(json_object_get(get, "operationId"));
    json_object_foreach(json_object_get(get, "responses"), status, response) {
        if (strcmp(status, "206") != 0 && strcmp(status, "416") != 0) { /* It ignores Range. */
            json_object_set_new(responses, status, reference("responses", "AsGet"));
        }
    }
    json_t *head = json_pack("{ss+ ss so}", "operationId", "head", id ? id + strlen("get") : NULL,
                             "summary", "The headers of GET", "responses", responses);
    json_object_update_missing(head, get);
    return head;
}

/* The paths that take a request in their query are those with a list of parameters. */
static void complete_path(json_t *path, json_t *query) {
    json_t *get = json_object_get(path, "get"), *post = json_object_get(path, "post");
    json_array_extend(json_object_get(path, "parameters"), query);
    if (post) {
        add_common_responses(post);
    }
    if (get) {
        add_common_responses(get);
        json_object_set_new(path, "head", head_of(get));
    }
}

/* jansson's own parser would carry on after a failed allocation, with part of a token. */
static json_t *editable(const sb_json *value) {
    json_t *list = value->kind == SB_JSON_ARRAY    ? json_array()
                   : value->kind == SB_JSON_OBJECT ? json_object()
                                                   : NULL;
    for (size_t i = 0; i < sb_json_item_count(value); i++) {
        json_array_append_new(list, editable(sb_json_item(value, i)));
    }
    for (size_t i = 0; i < sb_json_member_count(value); i++) {
        json_object_set_new(list, sb_json_key_at(value, i), editable(sb_json_value_at(value, i)));
    }
    return value->kind == SB_JSON_NULL      ? json_null()
           : value->kind == SB_JSON_BOOL    ? json_boolean(value->integer)
           : value->kind == SB_JSON_INTEGER ? json_integer(value->integer)
           : value->kind == SB_JSON_REAL    ? json_real(value->real)
           : value->kind == SB_JSON_STRING  ? json_string(value->string)
                                            : list;
}

static json_t *build_document(void) {
    sb_error error;
    sb_arena arena = {0};
    const sb_json *file =
        sb_json_parse_stored(&(sb_context){&sb_any_json, &(sb_progress){0}, &arena},
                             sb_openapi_text, strlen(sb_openapi_text), NULL, &error);
    json_t *document = file ? editable(file) : NULL;
    sb_arena_free(&arena);
    if (!document) {
        return NULL;
    }
    json_t *components = json_object_get(document, "components"), *path;
    json_object_set_new(json_object_get(document, "info"), "version", json_string(SB_VERSION));
    add_names(json_object_get(components, "schemas"));
    json_t *query = add_fields(components);
    share_fields(components);
    reword_requests(components);
    const char *name;
    json_object_foreach(json_object_get(document, "paths"), name, path) {
        complete_path(path, query);
    }
    json_decref(query);
    return document;
}

bool sb_route_openapi(const sb_context *context, const sb_call *call, sb_reply *reply,
                      sb_error *error) {
    (void)context, (void)call;
    static _Atomic(char *) kept;
    return sb_reply_constant(&kept, build_document, reply, error);
}
