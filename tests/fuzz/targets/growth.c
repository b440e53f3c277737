/* The input is a pattern for a long body, since a short one cannot show a cost that grows too fast.
 * Each stretch between < and > is repeated, with # standing for a count, until together they fill
 * the body. All that is checked is the budget, and what holds for every reply. */
#include "tests/fuzz/answers.h"

#include <stdio.h>

#define BODY_BYTES (96 << 10)

static void repeat(const char *stretch, size_t length, long room, FILE *body) {
    long end = ftell(body) + room;
    for (unsigned count = 0; length && ftell(body) < end; count++) {
        for (size_t i = 0; i < length; i++) {
            stretch[i] == '#' ? fprintf(body, "%x", count) : fputc(stretch[i], body);
        }
    }
}

static void expand(const char *pattern, FILE *body) {
    long stretches = 0;
    for (const char *at = pattern; *at; at++) {
        stretches += *at == '<';
    }
    while (*pattern) {
        if (*pattern == '<') {
            size_t length = strcspn(++pattern, ">");
            repeat(pattern, length, BODY_BYTES / SB_MAX(stretches, 1), body);
            pattern += length + (pattern[length] == '>');
        } else {
            fputc(*pattern++, body);
        }
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    char *pattern = text_of(data, size);
    sb_call call = {.method = SB_POST};
    FILE *body = open_memstream(&call.body, &call.body_size);
    expand(pattern, body);
    fclose(body);
    call.path =
        strstr(pattern, "tensors") || strstr(pattern, "draws") ? "/v1/bundle" : "/v1/tensor";
    answer given;
    ask(call, &given);
    forget(&given);
    free(call.body);
    free(pattern);
    return 0;
}
