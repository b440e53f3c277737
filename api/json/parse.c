/* A first pass counts the values, so that one array holds them all. In the second, the items of
 * open lists and objects pile up from that array's start, and move to its end when they close. */
#include "api/json/parse.h"

#include "api/base/tree.h"
#include "api/base/utf8.h"
#include "api/json/mistakes.h"
#include "api/json/token.h"

#include <string.h>

#define PIECE_BYTES (16 << 10)
#define DEEPEST 2048
/* An object's first keys are compared one by one, and any others go into a tree. */
#define FEW_KEYS 8

typedef struct {
    sb_json *list;
    sb_tree keys;
} open_list;

typedef enum { WANT_VALUE, WANT_KEY, WANT_COLON, WANT_COMMA, WANT_END } wanted;

typedef struct {
    const sb_context *context;
    const char *text, *field;
    bool is_bundle;
    sb_json_scan scan;

    sb_json *nodes, *pile_top, *closed;
    open_list *open;
    size_t depth;
    wanted next;
} json_parser;

typedef struct {
    size_t values, keys, lists;
} counts;

static size_t size_of(const json_parser *parser) {
    return (size_t)(parser->scan.end - parser->text);
}

static bool count_values(const json_parser *parser, counts *result, sb_error *error) {
    counts found = {.values = 1};
    const char *text = parser->text;
    bool in_string = false, just_opened = false;
    for (size_t at = 0, size = size_of(parser); at < size;) {
        if (at && !sb_go_on(parser->context->progress, error)) {
            return false;
        }
        for (size_t end = SB_MIN(size, at + PIECE_BYTES); at < end; at++) {
            unsigned char letter = (unsigned char)text[at];
            if (in_string) {
                at += letter == '\\';
                in_string = letter != '"';
            } else if (letter > ' ') {
                found.values += (letter == ',') + (just_opened && letter != ']' && letter != '}');
                found.keys += letter == ':';
                just_opened = letter == '[' || letter == '{';
                found.lists += just_opened;
                in_string = letter == '"';
            }
        }
    }
    *result = found;
    return true;
}

static bool make_room(json_parser *parser, counts found, sb_error *error) {
    const sb_context *context = parser->context;
    const sb_limits *limits = context->limits;
    size_t count = found.values + found.keys;
    size_t in_trees = found.keys - SB_MIN(found.keys, SB_MAX(found.lists, FEW_KEYS));
    uint64_t memory = count * sizeof(sb_json) + size_of(parser) + in_trees * SB_TREE_NODE_BYTES;
    error->status = SB_OK;
    bool fits = parser->is_bundle ? sb_check_bundle_values(limits, found.values, error)
                                  : sb_check_limit(limits, &limits->json_values, found.values,
                                                   parser->field, error);
    fits &= sb_check_memory(limits, memory, parser->field, error);
    if (!fits || !sb_tell_memory(context->progress, memory, error)) {
        return false;
    }
    parser->open = sb_take(SB_MIN(found.lists, DEEPEST) * sizeof(open_list), context->arena, error);
    parser->nodes = parser->pile_top = sb_take(count * sizeof(sb_json), context->arena, error);
    parser->scan.strings = sb_take(size_of(parser) + 1, context->arena, error);
    if (!parser->open || !parser->nodes || !parser->scan.strings) {
        return false;
    }
    parser->closed = parser->nodes + count;
    return true;
}

static bool fail(const json_parser *parser, const char *fault, sb_error *error) {
    return !parser->scan.progress->was_stopped &&
           sb_fail_json(parser->text, size_of(parser), (size_t)(parser->scan.at - parser->text),
                        fault, parser->field, error);
}

static open_list *innermost(const json_parser *parser) {
    return &parser->open[parser->depth - 1];
}

static bool in_object(const json_parser *parser) {
    return innermost(parser)->list->kind == SB_JSON_OBJECT;
}

static bool take(json_parser *parser, char letter) {
    bool found = parser->scan.at < parser->scan.end && *parser->scan.at == letter;
    parser->scan.at += found;
    return found;
}

static void skip_blanks(json_parser *parser) {
    const char *at = parser->scan.at, *end = parser->scan.end;
    while (at < end && (*at == ' ' || *at == '\n' || *at == '\r' || *at == '\t')) {
        at++;
    }
    parser->scan.at = at;
}

static void end_value(json_parser *parser) {
    parser->next = parser->depth ? WANT_COMMA : WANT_END;
}

/* Returns false if the innermost list does not close here. */
static bool close_list(json_parser *parser) {
    if (!take(parser, in_object(parser) ? '}' : ']')) {
        return false;
    }
    sb_json *list = innermost(parser)->list;
    size_t count = (size_t)(parser->pile_top - (list + 1));
    parser->closed -= count;
    list->items = memmove(parser->closed, list + 1, count * sizeof *list);
    list->size = count >> in_object(parser);
    parser->pile_top = list + 1;
    parser->depth--;
    end_value(parser);
    return true;
}

static bool read_value(json_parser *parser, sb_error *error) {
    bool is_object = take(parser, '{');
    if (!is_object && !take(parser, '[')) {
        sb_json value;
        const char *fault = sb_json_scan_token(&parser->scan, &value);
        if (fault) {
            return fail(parser, fault, error);
        }
        *parser->pile_top++ = value;
        end_value(parser);
        return true;
    }
    if (parser->depth == DEEPEST) {
        return fail(parser, "nesting past the depth of 2048", error);
    }
    *parser->pile_top = (sb_json){.kind = is_object ? SB_JSON_OBJECT : SB_JSON_ARRAY};
    parser->open[parser->depth++] = (open_list){.list = parser->pile_top++};
    parser->next = is_object ? WANT_KEY : WANT_VALUE;
    skip_blanks(parser);
    close_list(parser);
    return true;
}

/* Returns the object's first key with this text, which is `key` if it is new, or NULL if memory
 * runs out. */
static const char *first_key(const json_parser *parser, const sb_json *key) {
    open_list *object = innermost(parser);
    const sb_json *keys = object->list + 1;
    size_t count = (size_t)(parser->pile_top - keys) / 2;
    for (size_t i = 0; i < SB_MIN(count, FEW_KEYS); i++) {
        if (keys[2 * i].size == key->size && strcmp(keys[2 * i].string, key->string) == 0) {
            return keys[2 * i].string;
        }
    }
    return count < FEW_KEYS ? key->string
                            : sb_tree_add(&object->keys, key->string, sb_compare_strings,
                                          parser->context->arena);
}

static bool read_key(json_parser *parser, sb_error *error) {
    const char *start = parser->scan.at;
    sb_json key;
    const char *fault = start < parser->scan.end && *start == '"'
                            ? sb_json_scan_token(&parser->scan, &key)
                            : "expected a name in double quotes";
    if (fault) {
        return fail(parser, fault, error);
    }
    const char *first = first_key(parser, &key);
    if (first != key.string) {
        parser->scan.at = start;
        return first ? fail(parser, "a duplicate name", error) : sb_fail_no_memory(error);
    }
    *parser->pile_top++ = key;
    parser->next = WANT_COLON;
    return true;
}

static bool read_next(json_parser *parser, sb_error *error) {
    switch (parser->next) {
    case WANT_VALUE:
        return read_value(parser, error);
    case WANT_KEY:
        return read_key(parser, error);
    case WANT_COLON:
        parser->next = WANT_VALUE;
        return take(parser, ':') || fail(parser, "expected a colon", error);
    case WANT_COMMA:
        parser->next = in_object(parser) ? WANT_KEY : WANT_VALUE;
        return take(parser, ',') || close_list(parser) ||
               fail(parser, in_object(parser) ? "expected a comma or }" : "expected a comma or ]",
                    error);
    default:
        return fail(parser, "expected the end of the text", error);
    }
}

static const sb_json *parse(json_parser parser, const char *text, size_t size, sb_error *error) {
    sb_json_scan *scan = &parser.scan;
    parser.text = scan->at = size ? text + sb_bom_length(text, size) : "";
    scan->end = size ? text + size : scan->at;
    scan->progress = parser.context->progress;
    counts found;
    if (!sb_check_is_text(parser.text, size_of(&parser), parser.field, error) ||
        !count_values(&parser, &found, error) || !make_room(&parser, found, error)) {
        return NULL;
    }
    do {
        for (const char *start = scan->at; scan->at - start < PIECE_BYTES;) {
            skip_blanks(&parser);
            if (parser.next == WANT_END && scan->at == scan->end) {
                return parser.nodes;
            }
            if (!read_next(&parser, error)) {
                return NULL;
            }
        }
    } while (sb_go_on(scan->progress, error));
    return NULL;
}

const sb_json *sb_json_parse(const sb_context *context, const char *text, size_t size,
                             const char *field, sb_error *error) {
    return parse((json_parser){context, .field = field}, text, size, error);
}

const sb_json *sb_json_parse_bundle(const sb_context *context, const char *text, size_t size,
                                    sb_error *error) {
    return parse((json_parser){context, .is_bundle = true}, text, size, error);
}

const sb_limits sb_any_json = {.json_values = UINT64_MAX / SB_BUNDLE_VALUES_FACTOR};

const sb_json *sb_json_parse_stored(const sb_context *context, const char *text, size_t size,
                                    const char *field, sb_error *error) {
    return parse((json_parser){context, .field = field, .is_bundle = true, .scan.keeps_nul = true},
                 text, size, error);
}
