#include "api/find/printed.h"

#include "api/base/utf8.h"
#include "core/base/shape.h"
#include "core/base/spelling.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define LONGEST_TEXT (1 << 20)
#define DIGITS "0123456789"
#define BLANKS " \t\r\n\v\f"
#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_"

/* The text as a whole is a list too, at depth 0, so that "1 2 3" needs no brackets. */
typedef struct {
    const char *at;
    sb_clue *clue;
    sb_seen *values;
    int depth;
    int64_t items[SB_MAX_RANK], lead[SB_MAX_RANK]; /* of the open lists */
    bool has_gap, is_ragged, has_fraction;
    sb_shape stated;
    const sb_dtype *stated_dtype;
    const sb_dtype *unstated; /* the float type that the printer leaves out */
    sb_error *error;
} printout;

static bool take(printout *in, const char *start) {
    bool is_there = sb_starts_with(in->at, start);
    in->at += is_there ? strlen(start) : 0;
    return is_there;
}

static bool is_one_of(char character, const char *set) {
    return character && strchr(set, character);
}

static bool refuse(const printout *in, const char *at, const char *reason) {
    int length = 0;
    while (length < 40 && at[length] > ' ' && at[length] < 0x7F) {
        length++;
    }
    return length ? sb_fail(in->error, "values", "values has \"%.*s\", %s", length, at, reason)
                  : sb_fail(in->error, "values",
                            "values has a character that is part of no number; a raw file needs "
                            "its dtype");
}

static void add_value(printout *in, sb_seen seen) {
    sb_clue *clue = in->clue;
    in->is_ragged |= clue->count && clue->shown.rank != in->depth + 1;
    clue->shown.rank = in->depth + 1;
    in->values[clue->count++] = seen;
    in->items[in->depth]++;
}

static bool read_number(printout *in) {
    const char *start = in->at, *at = start + is_one_of(*start, "+-");
    size_t whole = strspn(at, DIGITS), decimals = 0;
    bool has_point = at[whole] == '.' && strncmp(at + whole, "...", 3) != 0;
    at += whole + has_point;
    at += decimals = has_point ? strspn(at, DIGITS) : 0;
    long exponent = 0;
    if (is_one_of(*at, "eE") && is_one_of(at[1 + is_one_of(at[1], "+-")], DIGITS)) {
        char *end;
        exponent = strtol(at + 1, &end, 10);
        at = end;
        has_point = true;
    }
    double value = strtod(start, NULL);
    if (whole + decimals &&
        (*at == 'j' || (is_one_of(*at, "+-") && at[strspn(at, DIGITS ".e+-")] == 'j'))) {
        return refuse(in, start, "which is complex; " SB_FIND_GIVE_PARTS);
    }
    if (!(whole + decimals) || !isfinite(value) || is_one_of(*at, LETTERS "+-") ||
        (*at == '.' && at[1] != '.')) {
        return refuse(in, start, "which is no finite real number");
    }
    size_t after_comma = *at == ',' ? strspn(at + 1, DIGITS) : 0;
    if (value == 0 && !has_point && after_comma >= 3 && strchr(BLANKS ";", at[1 + after_comma]) &&
        !(in->clue->count && start[-1] == ',')) {
        return refuse(
            in, start,
            "which seems to have a decimal comma; write a point there, or a blank after the comma");
    }
    /* A tie may have been rounded either way, so the slack is a little over half a digit. */
    char slack[40];
    snprintf(slack, sizeof slack, "0.500001e%ld",
             SB_MIN(SB_MAX(exponent, -999), 300) - (long)decimals);
    add_value(in, (sb_seen){value, strtod(slack, NULL)});
    in->has_fraction |= has_point;
    in->at = at;
    return true;
}

static void close_list(printout *in) {
    int64_t *shown = &in->clue->shown.dims[in->depth], *lead = &in->clue->lead[in->depth];
    in->is_ragged |= !in->items[in->depth] ||
                     (*shown && (*shown != in->items[in->depth] || *lead != in->lead[in->depth]));
    *shown = in->items[in->depth];
    *lead = in->lead[in->depth];
    in->depth--;
}

static void read_shape(printout *in) {
    in->stated.rank = 0;
    in->at += strspn(in->at, "([ ");
    while (is_one_of(*in->at, DIGITS) && in->stated.rank < SB_MAX_RANK) {
        char *end;
        in->stated.dims[in->stated.rank++] = strtoll(in->at, &end, 10);
        in->at = end + strspn(end, ", ");
    }
    in->at += is_one_of(*in->at, ")]");
}

/* What follows "key=". After any other key, such as numpy=, come the values. */
static bool read_setting(printout *in, const char *key) {
    static const char *const skipped[] = {"device",        "place",     "grad_fn", "requires_grad",
                                          "stop_gradient", "weak_type", "name"};
    if (strcmp(key, "shape") == 0 || strcmp(key, "size") == 0) {
        read_shape(in);
    } else if (strcmp(key, "dtype") == 0) {
        char name[40];
        in->at += strspn(in->at, "'\" ");
        size_t length = strcspn(in->at, BLANKS "'\",)");
        snprintf(name, sizeof name, "%.*s", (int)SB_MIN(length, sizeof name), in->at);
        in->at += length + is_one_of(in->at[length], "'\"");
        in->stated_dtype = sb_dtype_find(name, "values", in->error);
        return in->stated_dtype != NULL;
    }
    for (size_t i = 0; i < SB_COUNT_OF(skipped); i++) {
        if (strcmp(key, skipped[i]) == 0) {
            in->clue->likely_engines = take(in, "'cuda") ? "torch-cuda" : in->clue->likely_engines;
            in->at += strcspn(in->at, ",)\n");
        }
    }
    return true;
}

static void note_printer(printout *in, const char *word) {
    static const struct {
        const char *word, *engines;
        sb_dtype_id unstated;
    } printers[] = {
        {"tensor", "torch", SB_FLOAT32},
        {"array", "numpy", SB_FLOAT64},
        {"np.float64", "numpy", SB_FLOAT64},
        {"np.float32", "numpy", SB_FLOAT32},
        {"Array", "jax", SB_FLOAT32},
        {"DeviceArray", "jax", SB_FLOAT32},
        {"tf.Tensor", "tensorflow", SB_FLOAT32},
        {"tf.Variable", "tensorflow", SB_FLOAT32},
    };
    for (size_t i = 0; i < SB_COUNT_OF(printers) && !in->clue->likely_engines; i++) {
        if (strcmp(word, printers[i].word) == 0) {
            in->clue->likely_engines = printers[i].engines;
            in->unstated = &sb_dtypes[printers[i].unstated];
        }
    }
}

static bool read_word(printout *in) {
    const char *start = in->at;
    char word[40];
    size_t length = strspn(start, LETTERS DIGITS ".");
    snprintf(word, sizeof word, "%.*s", (int)SB_MIN(length, sizeof word), start);
    in->at += length + strspn(start + length, " ");
    note_printer(in, word);
    if (take(in, "=")) {
        return read_setting(in, word);
    }
    if (sb_spelled_as(word, "true false")) {
        add_value(in, (sb_seen){is_one_of(*word, "Tt"), 0});
        in->stated_dtype = &sb_dtypes[SB_BOOL];
        return true;
    }
    if (strcmp(word, "torch.Size") == 0) {
        read_shape(in);
        return true;
    }
    if (strcmp(word, "tf.Variable") == 0 && take(in, "'")) { /* its name */
        in->at += strcspn(in->at, " ");
        return true;
    }
    return take(in, "(") || take(in, ":") || refuse(in, start, "which is no finite real number");
}

static bool read_token(printout *in) {
    if (take(in, ">>>") || take(in, "In [")) {
        in->at += strcspn(in->at, "\n");
    } else if (take(in, "Out[")) {
        in->at += strspn(in->at, DIGITS "]:");
    } else if (take(in, "...")) {
        in->is_ragged |= in->lead[in->depth] || (!in->items[in->depth] && in->clue->count);
        in->has_gap |= in->clue->count > 0;
        in->lead[in->depth] = in->items[in->depth];
        in->at += strspn(in->at, ".");
    } else if (take(in, "[")) {
        if (in->depth + 2 >= SB_MAX_RANK) {
            return refuse(in, in->at - 1, "which is nested too deeply");
        }
        in->items[in->depth++]++;
        in->items[in->depth] = in->lead[in->depth] = 0;
    } else if (take(in, "]")) {
        if (in->depth) {
            close_list(in);
        }
    } else if (is_one_of(*in->at, BLANKS ",;()<>`\"'")) {
        in->at++;
    } else if (!take(in, "Parameter containing:")) {
        return is_one_of(*in->at, LETTERS) ? read_word(in) : read_number(in);
    }
    return true;
}

/* With a NUL at its end, and without the characters that a web page or a chat puts in. */
static void copy_plainly(const char *text, size_t size, char *copy) {
    static const char *const swaps[][2] = {
        {"\xE2\x88\x92", "-"}, {"\xE2\x80\x93", "-"}, {"\xE2\x80\xA6", "..."}, {"\xC2\xA0", " "},
        {"\xE2\x80\x98", "'"}, {"\xE2\x80\x99", "'"}, {"\xE2\x80\x8B", " "},
    };
    for (size_t at = sb_bom_length(text, size); at < size;) {
        size_t i = 0;
        while (i < SB_COUNT_OF(swaps) &&
               (text[at] != swaps[i][0][0] || size - at < strlen(swaps[i][0]) ||
                memcmp(text + at, swaps[i][0], strlen(swaps[i][0])) != 0)) {
            i++;
        }
        bool is_swapped = i < SB_COUNT_OF(swaps);
        size_t length = is_swapped ? strlen(swaps[i][1]) : 1;
        memcpy(copy, is_swapped ? swaps[i][1] : text[at] ? text + at : "\1", length);
        copy += length;
        at += is_swapped ? strlen(swaps[i][0]) : 1;
    }
    *copy = '\0';
}

static bool lay_out(printout *in) {
    sb_clue *clue = in->clue;
    sb_shape *shown = &clue->shown;
    if (in->is_ragged && in->has_gap) {
        return sb_fail(in->error, "values",
                       "values has rows that differ in length or in the place of \"...\"; give the "
                       "whole printout, or only the numbers before the first \"...\"");
    }
    if (in->is_ragged) {
        *shown = (sb_shape){.rank = 1, .dims = {(int64_t)clue->count}};
    } else if (shown->rank > 1 && shown->dims[0] == 1) {
        shown->rank--;
        memmove(shown->dims, shown->dims + 1, (size_t)shown->rank * sizeof *shown->dims);
        memmove(clue->lead, clue->lead + 1, (size_t)shown->rank * sizeof *clue->lead);
    }
    clue->shape = *shown;
    clue->head = clue->count;
    uint64_t block = clue->count;
    for (int axis = 0; axis < shown->rank; axis++) {
        if (block == clue->count && clue->lead[axis] == shown->dims[axis]) {
            clue->lead[axis] = 0; /* nothing is shown after it */
        }
        block /= (uint64_t)shown->dims[axis];
        if (clue->lead[axis]) {
            clue->head = block * (uint64_t)clue->lead[axis];
            bool is_stated =
                in->stated.rank == shown->rank && in->stated.dims[axis] > shown->dims[axis];
            clue->shape.dims[axis] = is_stated ? in->stated.dims[axis] : SB_UNKNOWN_DIM;
        }
    }
    return sb_shape_check(&clue->shape, "values", in->error);
}

bool sb_printed_read(const sb_context *context, const char *text, size_t size, sb_clue *clue,
                     sb_error *error) {
    if (size > LONGEST_TEXT) {
        return sb_fail(error, "values", "values may have %d bytes as text; the first few will do",
                       LONGEST_TEXT);
    }
    char *copy = sb_take(size + 1, context->arena, error);
    sb_seen *values = sb_take((size / 2 + 1) * sizeof *values, context->arena, error);
    if (!copy || !values) {
        return false;
    }
    copy_plainly(text, size, copy);
    printout in = {copy, clue, values, .error = error};
    for (size_t tokens = 1; *in.at; tokens++) {
        if (!read_token(&in) ||
            (tokens % 1024 == 0 && !sb_go_on_holding(context, context->arena->bytes, error))) {
            return false;
        }
    }
    while (in.depth >= 0) {
        close_list(&in);
    }
    clue->printed = values;
    if (!clue->dtype) {
        clue->dtype = in.stated_dtype || !in.has_fraction ? in.stated_dtype : in.unstated;
    }
    clue->is_integer = clue->dtype ? sb_dtype_is_integer(clue->dtype) : !in.has_fraction;
    return !clue->count || lay_out(&in);
}
