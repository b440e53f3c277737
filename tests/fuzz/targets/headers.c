/* The input is a letter that picks a tensor, then Range, If-Range and If-None-Match, a line each.
 * An empty line is no header, and @ stands for the tensor's ETag. The expected reply comes from
 * regular expressions, not from the parser under test. */
#include "tests/fuzz/answers.h"

#include <inttypes.h>
#include <regex.h>
#include <stdio.h>

#define BLANKS "[ \t]*"

static const char *const queries[] = {
    "op=bits&shape=25&format=npy",
    "op=bits&shape=0",
    "op=bits&shape=1152921504606846976",
    "op=uniform&shape=9,7&slice=1:,2:5&engine=torch&format=safetensors",
    "op=bits&shape=1&format=json",
};

static regex_t one_range, only_star, only_etag;

__attribute__((constructor)) static void compile_patterns(void) {
    CHECK(!regcomp(&one_range,
                   "^" BLANKS "bytes=" BLANKS "([0-9]*)" BLANKS "-" BLANKS "([0-9]*)" BLANKS "$",
                   REG_EXTENDED | REG_ICASE));
    CHECK(!regcomp(&only_star, "^" BLANKS "[*]" BLANKS "$", REG_EXTENDED | REG_NOSUB));
    CHECK(!regcomp(&only_etag, "^" BLANKS "\"[0-9a-f]*\"" BLANKS "$", REG_EXTENDED | REG_NOSUB));
}

static bool matches(const regex_t *pattern, const char *text) {
    return regexec(pattern, text, 0, NULL, 0) == 0;
}

static char *next_header(char **lines, const char *etag) {
    const char *line = strsep(lines, "\n");
    if (!line || !*line) {
        return NULL;
    }
    char *value;
    size_t size;
    FILE *out = open_memstream(&value, &size);
    for (; *line; line++) {
        *line == '@' ? fputs(etag, out) : fputc(*line, out);
    }
    fclose(out);
    return value;
}

static unsigned expected_status(const sb_call *call, const answer *whole, uint64_t *first,
                                uint64_t *last) {
    const char *etag = header_of(whole, "ETag"), *list = call->if_none_match;
    if (list && (matches(&only_star, list) || strstr(list, etag))) {
        return 304;
    }
    regmatch_t groups[3];
    if (whole->json || !call->range || regexec(&one_range, call->range, 3, groups, 0) != 0 ||
        (call->if_range &&
         !(matches(&only_etag, call->if_range) && strstr(call->if_range, etag)))) {
        return 200;
    }
    bool has_first = groups[1].rm_eo > groups[1].rm_so,
         has_last = groups[2].rm_eo > groups[2].rm_so;
    uint64_t size = whole->reply.size;
    *first = has_first ? strtoull(call->range + groups[1].rm_so, NULL, 10) : 0;
    *last = has_last ? strtoull(call->range + groups[2].rm_so, NULL, 10) : UINT64_MAX;
    if ((!has_first && !has_last) || *last < *first) {
        return 200;
    }
    if (!has_first && *last && !size) {
        return 200; /* it is satisfiable, but no Content-Range could say so */
    }
    if (!has_first) {
        *first = *last < size ? size - *last : 0;
        *last = UINT64_MAX;
    }
    *last = SB_MIN(*last, size - 1);
    return *first < size ? 206 : 416;
}

static void check_conditional(const sb_call *call, const answer *whole) {
    answer given;
    ask(*call, &given);
    uint64_t first = 0, last = 0;
    unsigned status = expected_status(call, whole, &first, &last);
    CHECK(given.reply.status == status);
    CHECK(status != 200 || given.reply.size == whole->reply.size);
    char content_range[80] = "";
    if (status == 416) {
        snprintf(content_range, sizeof content_range, "bytes */%" PRIu64, whole->reply.size);
    } else if (status == 206) {
        snprintf(content_range, sizeof content_range, "bytes %" PRIu64 "-%" PRIu64 "/%" PRIu64,
                 first, last, whole->reply.size);
        CHECK(given.reply.size == last - first + 1 && is_part_of(&given, whole, first));
    }
    CHECK(strcmp(header_of(&given, "Content-Range"), content_range) == 0);
    forget(&given);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (!size) {
        return 0;
    }
    sb_call call = {.method = SB_GET,
                    .path = "/v1/tensor",
                    .query = queries[(uint8_t)(data[0] - 'a') % SB_COUNT_OF(queries)]};
    answer whole;
    ask(call, &whole);
    CHECK(whole.reply.status == 200);
    char *text = text_of(data + 1, size - 1), *lines = text, *headers[3];
    for (size_t i = 0; i < SB_COUNT_OF(headers); i++) {
        headers[i] = next_header(&lines, header_of(&whole, "ETag"));
    }
    call.range = headers[0];
    call.if_range = headers[1];
    call.if_none_match = headers[2];
    check_conditional(&call, &whole);
    for (size_t i = 0; i < SB_COUNT_OF(headers); i++) {
        free(headers[i]);
    }
    free(text);
    forget(&whole);
    return 0;
}
