#include "core/spelling.h"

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
    while (*name && *name != ' ') {
        if (folded(*given++) != folded(*name++)) {
            return false;
        }
        const char *letter = given;
        while (is_joiner(*letter)) {
            letter++;
        }
        given = *letter ? letter : given;
        name += is_joiner(*name);
    }
    return !*given;
}

bool sb_spelled_as(const char *given, const char *names) {
    while (*names) {
        if (same_name(given, names)) {
            return true;
        }
        names += strcspn(names, " ");
        names += *names == ' ';
    }
    return false;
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

void sb_choices_add(sb_choices *choices, const char *name) {
    sb_phrase_list(&choices->all, name);
    size_t distance = edit_distance(choices->given, name);
    size_t longer = SB_MAX(strlen(choices->given), strlen(name));
    if (2 * distance <= longer && (!choices->nearest || distance < choices->distance)) {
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
