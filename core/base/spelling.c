#include "core/base/spelling.h"

#include "core/platform/gnu_strings.h"

#include <string.h>

#define LONGEST_COMPARED 40

/* Not tolower, which follows the caller's locale. */
static int folded(char letter) {
    return letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter;
}

static bool is_joiner(char letter) {
    return letter == '_' || letter == '-';
}

static bool same_name(const char *given, const char *name) {
    size_t alike = 0;
    while (given[alike] == name[alike] && given[alike] > ' ') {
        alike++;
    }
    if (!given[alike] && (!name[alike] || name[alike] == ' ')) {
        return true;
    }
    while (*name && *name != ' ') {
        if (folded(*given++) != folded(*name++)) {
            return false;
        }
        const char *letter = given;
        while (is_joiner(*letter)) {
            letter++;
        }
        given = *letter ? letter : given;
        name += is_joiner(*name) && name[1] && name[1] != ' ';
    }
    return !*given;
}

bool sb_spelled_as(const char *given, const char *names) {
    while (*names) {
        if (folded(*given) == folded(*names) && same_name(given, names)) {
            return true;
        }
        names = sb_strchrnul(names, ' ');
        names += *names == ' ';
    }
    return false;
}

const char *sb_without_module(const char *given) {
    static const char *const frameworks[] = {"torch.", "np.",        "numpy.",      "jnp.",
                                             "jax.",   "tf.",        "tensorflow.", "paddle.",
                                             "ms.",    "mindspore.", "ml_dtypes."};
    const char *last_dot = strrchr(given, '.');
    for (size_t i = 0; last_dot && i < SB_COUNT_OF(frameworks); i++) {
        if (sb_starts_with(given, frameworks[i])) {
            return last_dot + 1;
        }
    }
    return given;
}

/* Edits that turn `a` into `b`, where swapping two neighbours is one. */
static size_t edit_distance(const char *a, const char *b) {
    size_t a_length = strnlen(a, LONGEST_COMPARED);
    size_t b_length = strnlen(b, LONGEST_COMPARED);
    size_t edits[LONGEST_COMPARED + 1][LONGEST_COMPARED + 1] = {{0}};
    for (size_t i = 0; i <= a_length; i++) {
        for (size_t j = 0; j <= b_length; j++) {
            if (!i || !j) {
                edits[i][j] = i + j;
                continue;
            }
            size_t best = edits[i - 1][j - 1] + (folded(a[i - 1]) != folded(b[j - 1]));
            best = SB_MIN(best, SB_MIN(edits[i - 1][j], edits[i][j - 1]) + 1);
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
                best = SB_MIN(best, edits[i - 2][j - 2] + 1);
            }
            edits[i][j] = best;
        }
    }
    return edits[a_length][b_length];
}

static bool same_digits(const char *a, const char *b) {
    for (;; a++, b++) {
        a += strcspn(a, "0123456789");
        b += strcspn(b, "0123456789");
        if (*a != *b || !*a) {
            return *a == *b;
        }
    }
}

/* Only a slip of the fingers earns a hint. A name with other digits or a longer ending is more
 * likely another thing, such as float8_e4m3 beside float8_e4m3fn, and would give other numbers. */
static bool is_slip(const char *given, const char *name, size_t distance) {
    size_t given_length = strnlen(given, LONGEST_COMPARED), name_length = strlen(name);
    size_t shorter = SB_MIN(given_length, name_length), longer = SB_MAX(given_length, name_length);
    return distance <= (longer > 4 ? 2 : 1) && 2 * distance <= longer && longer - shorter <= 1 &&
           same_digits(given, name);
}

void sb_choices_add(sb_choices *choices, const char *name) {
    sb_phrase_list(&choices->all, name);
    size_t distance = edit_distance(choices->given, name);
    if (is_slip(choices->given, name, distance) &&
        (!choices->nearest || distance < choices->distance)) {
        choices->nearest = name;
        choices->distance = distance;
    }
}

bool sb_fail_choice(sb_error *error, const char *field, const char *noun,
                    const sb_choices *choices) {
    const char *all = choices->all.text[0] ? choices->all.text : "none";
    if (choices->nearest) {
        return sb_fail(error, field, "unknown %s \"%.80s\"; did you mean \"%s\"? Allowed: %s", noun,
                       choices->given, choices->nearest, all);
    }
    return sb_fail(error, field, "unknown %s \"%.80s\". Allowed: %s", noun, choices->given, all);
}
