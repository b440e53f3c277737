#include "api/input/json_value.h"

#include "api/arena.h"
#include "api/utf8.h"

#include <stdio.h>
#include <string.h>

#define LONGEST_SHOWN 80

const sb_json sb_json_null = {.kind = SB_JSON_NULL};

const sb_json *sb_json_get(const sb_json *object, const char *key) {
    for (size_t i = 0; i < sb_json_member_count(object); i++) {
        if (strcmp(sb_json_key_at(object, i), key) == 0) {
            return sb_json_value_at(object, i);
        }
    }
    return NULL;
}

size_t sb_json_count(const sb_json *value, size_t *bytes) {
    if (!value) {
        return 0;
    }
    if (bytes) {
        *bytes += sb_json_string_length(value);
    }
    size_t count = 1, keys = sb_json_member_count(value);
    for (size_t i = 0; i < sb_json_item_count(value) + 2 * keys; i++) {
        count += sb_json_count(&value->items[i], bytes);
    }
    return count - keys;
}

sb_json *sb_json_new(sb_json_kind kind) {
    sb_json *value = sb_arena_take(sizeof *value);
    if (value) {
        *value = (sb_json){.kind = kind};
    }
    return value;
}

const sb_json *sb_json_new_string(const char *text) {
    size_t size = text ? strlen(text) : 0;
    for (size_t at = 0, length; at < size; at += length) {
        length = sb_utf8_length(text + at, size - at);
        if (!length) {
            return NULL;
        }
    }
    sb_json *value = text ? sb_arena_take(sizeof *value + size + 1) : NULL;
    if (value) {
        *value = (sb_json){
            .kind = SB_JSON_STRING, .size = size, .string = memcpy(value + 1, text, size + 1)};
    }
    return value;
}

/* The room for a made list is always a power of two, so the size tells when it is full. */
static sb_json *add_room(sb_json *list, size_t width) {
    size_t size = list->size;
    if (!(size & (size - 1))) {
        sb_json *items = sb_arena_take(SB_MAX(2 * size, 1) * width * sizeof *items);
        if (!items) {
            return NULL;
        }
        list->items = size ? memcpy(items, list->items, size * width * sizeof *items) : items;
    }
    list->size++;
    return list->items + size * width;
}

bool sb_json_append(sb_json *array, const sb_json *item) {
    sb_json *room = array && item ? add_room(array, 1) : NULL;
    if (room) {
        *room = *item;
    }
    return room != NULL;
}

bool sb_json_add(sb_json *object, const char *key, const sb_json *value) {
    const sb_json *name = sb_json_new_string(key);
    sb_json *room = object && name && value ? add_room(object, 2) : NULL;
    if (room) {
        room[0] = *name;
        room[1] = *value;
    }
    return room != NULL;
}

static bool is_too_long(const sb_phrase *shown) {
    return strlen(shown->text) > LONGEST_SHOWN;
}

static void put(sb_phrase *shown, const char *format, const char *text) {
    size_t used = strlen(shown->text);
    snprintf(shown->text + used, sizeof shown->text - used, format, text);
}

static void show(const sb_json *value, sb_phrase *shown) {
    bool is_object = value->kind == SB_JSON_OBJECT;
    if (is_object || value->kind == SB_JSON_ARRAY) {
        put(shown, "%s", is_object ? "{" : "[");
        for (size_t i = 0; i < ((size_t)value->size << is_object) && !is_too_long(shown); i++) {
            put(shown, "%s", is_object && i % 2 ? ": " : i ? ", " : "");
            show(&value->items[i], shown);
        }
        put(shown, "%s", is_object ? "}" : "]");
    } else if (value->kind == SB_JSON_STRING) {
        put(shown, "\"%.80s\"", value->string);
    } else if (value->kind == SB_JSON_REAL) {
        put(shown, "%s", sb_real_text(value->real).text);
    } else if (value->kind == SB_JSON_INTEGER) {
        put(shown, "%s", sb_integer_text(value->integer).text);
    } else {
        put(shown, "%s", value->kind == SB_JSON_NULL ? "null" : value->integer ? "true" : "false");
    }
}

sb_phrase sb_json_text(const sb_json *value) {
    sb_phrase shown = {""};
    if (!value) {
        return (sb_phrase){"nothing"};
    }
    show(value, &shown);
    if (value->kind == SB_JSON_STRING || !is_too_long(&shown)) {
        return shown;
    }
    return value->kind == SB_JSON_ARRAY ? (sb_phrase){"a long list"}
                                        : (sb_phrase){"a large object"};
}
