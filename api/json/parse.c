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

struct sb_json_parser {
    const sb_limits *limits;
    const char *text, *field;
    bool is_bundle;
    sb_json_scan scan;

    size_t counted, values, keys, lists;
    bool in_string, just_opened;

    sb_json *nodes, *pile_top, *closed;
    open_list *open;
    size_t depth;
    wanted next;
};

static size_t size_of(const sb_json_parser *parser) {
    return (size_t)(parser->scan.end - parser->text);
}

static void count_piece(sb_json_parser *parser) {
    sb_json_parser now = *parser; /* a local copy stays in registers */
    size_t end = SB_MIN(size_of(parser), now.counted + PIECE_BYTES);
    for (; now.counted < end; now.counted++) {
        unsigned char letter = (unsigned char)now.text[now.counted];
        if (now.in_string) {
            now.counted += letter == '\\';
            now.in_string = letter != '"';
        } else if (letter > ' ') {
            now.values += (letter == ',') + (now.just_opened && letter != ']' && letter != '}');
            now.keys += letter == ':';
            now.just_opened = letter == '[' || letter == '{';
            now.lists += now.just_opened;
            now.in_string = letter == '"';
        }
    }
    *parser = now;
}

uint64_t sb_json_memory(const sb_json_parser *parser) {
    size_t in_trees = parser->keys - SB_MIN(parser->keys, SB_MAX(parser->lists, FEW_KEYS));
    return (parser->values + parser->keys) * sizeof(sb_json) + size_of(parser) +
           in_trees * SB_TREE_NODE_BYTES;
}

static bool make_room(sb_json_parser *parser, sb_error *error) {
    const sb_limits *limits = parser->limits;
    error->status = SB_OK;
    bool fits = parser->is_bundle ? sb_check_bundle_values(limits, parser->values, error)
                                  : sb_check_limit(limits, &limits->json_values, parser->values,
                                                   parser->field, error);
    fits &= sb_check_memory(limits, sb_json_memory(parser), parser->field, error);
    if (!fits) {
        return false;
    }
    size_t count = parser->values + parser->keys;
    parser->open = sb_arena_take(SB_MIN(parser->lists, DEEPEST) * sizeof(open_list));
    parser->nodes = parser->pile_top = sb_arena_take(count * sizeof(sb_json));
    parser->scan.strings = sb_arena_take(size_of(parser) + 1);
    if (!parser->open || !parser->nodes || !parser->scan.strings) {
        return sb_fail_no_memory(error);
    }
    parser->closed = parser->nodes + count;
    return true;
}

static bool fail(const sb_json_parser *parser, const char *fault, sb_error *error) {
    return sb_fail_json(parser->text, size_of(parser), (size_t)(parser->scan.at - parser->text),
                        fault, parser->field, error);
}

static open_list *innermost(const sb_json_parser *parser) {
    return &parser->open[parser->depth - 1];
}

static bool in_object(const sb_json_parser *parser) {
    return innermost(parser)->list->kind == SB_JSON_OBJECT;
}

static bool take(sb_json_parser *parser, char letter) {
    bool found = parser->scan.at < parser->scan.end && *parser->scan.at == letter;
    parser->scan.at += found;
    return found;
}

static void skip_blanks(sb_json_parser *parser) {
    const char *at = parser->scan.at, *end = parser->scan.end;
    while (at < end && (*at == ' ' || *at == '\n' || *at == '\r' || *at == '\t')) {
        at++;
    }
    parser->scan.at = at;
}

static void end_value(sb_json_parser *parser) {
    parser->next = parser->depth ? WANT_COMMA : WANT_END;
}

/* Returns false if the innermost list does not close here. */
static bool close_list(sb_json_parser *parser) {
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

static bool read_value(sb_json_parser *parser, sb_error *error) {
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
static const char *first_key(const sb_json_parser *parser, const sb_json *key) {
    open_list *object = innermost(parser);
    const sb_json *keys = object->list + 1;
    size_t count = (size_t)(parser->pile_top - keys) / 2;
    for (size_t i = 0; i < SB_MIN(count, FEW_KEYS); i++) {
        if (keys[2 * i].size == key->size && strcmp(keys[2 * i].string, key->string) == 0) {
            return keys[2 * i].string;
        }
    }
    return count < FEW_KEYS
               ? key->string
               : sb_tree_add(&object->keys, key->string, sb_compare_strings, sb_arena_entered());
}

static bool read_key(sb_json_parser *parser, sb_error *error) {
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

static bool read_next(sb_json_parser *parser, sb_error *error) {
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

sb_json_parser *sb_json_begin(const sb_limits *limits, const char *text, size_t size,
                              bool is_bundle) {
    size_t mark = sb_bom_length(text, size);
    text = size ? text : "";
    sb_json_parser *parser = sb_arena_take(sizeof *parser);
    if (parser) {
        *parser = (sb_json_parser){.limits = limits,
                                   .text = text + mark,
                                   .is_bundle = is_bundle,
                                   .scan = {.at = text + mark, .end = text + size},
                                   .values = 1};
    }
    return parser;
}

sb_outcome sb_json_advance(sb_json_parser *parser, const sb_json **value, sb_error *error) {
    if (!parser->closed) {
        if (!parser->counted &&
            !sb_check_is_text(parser->text, size_of(parser), parser->field, error)) {
            return SB_FAILED;
        }
        count_piece(parser);
        return parser->counted < size_of(parser) || make_room(parser, error) ? SB_UNFINISHED
                                                                             : SB_FAILED;
    }
    for (const char *start = parser->scan.at; parser->scan.at - start < PIECE_BYTES;) {
        skip_blanks(parser);
        if (parser->next == WANT_END && parser->scan.at == parser->scan.end) {
            *value = parser->nodes;
            return SB_FINISHED;
        }
        if (!read_next(parser, error)) {
            return SB_FAILED;
        }
    }
    return SB_UNFINISHED;
}

static const sb_json *parse(sb_json_parser *parser, const char *field, sb_error *error) {
    if (!parser) {
        sb_fail_no_memory(error);
        return NULL;
    }
    parser->field = field;
    const sb_json *value = NULL;
    while (sb_json_advance(parser, &value, error) == SB_UNFINISHED) {
    }
    return value;
}

const sb_json *sb_json_parse(const sb_limits *limits, const char *text, size_t size,
                             const char *field, sb_error *error) {
    return parse(sb_json_begin(limits, text, size, false), field, error);
}

const sb_json *sb_json_parse_stored(const char *text, size_t size, const char *field,
                                    sb_error *error) {
    static const sb_limits none = {.json_values = UINT64_MAX};
    sb_json_parser *parser = sb_json_begin(&none, text, size, false);
    if (parser) {
        parser->scan.keeps_nul = true;
    }
    return parse(parser, field, error);
}

const sb_json *sb_json_parse_bundle(const sb_limits *limits, const char *text, size_t size,
                                    sb_error *error) {
    return parse(sb_json_begin(limits, text, size, true), NULL, error);
}
