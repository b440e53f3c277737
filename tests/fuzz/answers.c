#include "tests/fuzz/answers.h"

#include "tests/fuzz/budget.h"

#include <stdio.h>

/* A reply's size costs nothing, as only windows of it are read. */
const sb_limits small_limits = {.response_bytes = 1ULL << 62,
                                .summary_bytes = WINDOW,
                                .json_elements = 64,
                                .json_body_bytes = 1 << 20,
                                .json_values = 1 << 20,
                                .npy_body_bytes = 1 << 16,
                                .replay_draws = 1 << 13,
                                .permutation_elements = 1 << 10};

void fail_check(const char *file, int line, const char *condition) {
    fprintf(stderr, "%s:%d: untrue: %s\n", file, line, condition);
    abort();
}

char *text_of(const void *data, size_t size) {
    char *text = malloc(size + 1);
    CHECK(text);
    *(char *)mempcpy(text, data, size) = '\0';
    return text;
}

const char *header_of(const answer *given, const char *name) {
    for (size_t i = 0; i < given->reply.header_count; i++) {
        if (strcmp(given->reply.headers[i].name, name) == 0) {
            return given->reply.headers[i].value;
        }
    }
    return "";
}

static void check_problem(const answer *given) {
    unsigned status = given->reply.status;
    CHECK(status == 400 || status == 416 || status == 422);
    CHECK(strcmp(header_of(given, "Content-Type"), "application/problem+json") == 0);
    CHECK(json_number_value(json_object_get(given->json, "status")) == status);
    CHECK(json_string_length(json_object_get(given->json, "detail")) > 0);
}

void ask(sb_call call, answer *out) {
    out->body = call.body_size ? malloc(call.body_size) : NULL;
    call.body = out->body ? memcpy(out->body, call.body, call.body_size) : NULL;
    sb_reply *reply = &out->reply;
    sb_progress progress = budget_begin();
    sb_api_answer(&small_limits, &progress, &call, reply);
    budget_end(&progress);
    if (progress.was_stopped) {
        CHECK(!reply->body && !reply->text);
        sb_reply_problem(reply, 422, NULL, "it takes too long to fuzz");
    }
    if (!reply->borrows_body) {
        free(out->body);
        out->body = NULL;
    }
    for (size_t i = 0; i < reply->header_count; i++) {
        for (const char *at = reply->headers[i].value; *at; at++) {
            CHECK(*at >= ' ' && *at <= '~');
        }
    }
    out->json = NULL;
    if (reply->text) {
        out->json = json_loadb(reply->text, reply->size,
                               JSON_DECODE_INT_AS_REAL | JSON_REJECT_DUPLICATES, NULL);
        CHECK(json_is_object(out->json));
    }
    if (reply->status >= 400) {
        check_problem(out);
    }
}

void forget(answer *given) {
    sb_reply_free(&given->reply);
    json_decref(given->json);
    free(given->body);
}

char *read_body(const answer *given, uint64_t offset, size_t size, size_t piece) {
    char *bytes = malloc(size);
    for (size_t done = 0; done < size;) {
        size_t wanted = SB_MIN(piece, size - done);
        size_t got = sb_reply_read(&given->reply, offset + done, wanted, bytes + done, 1);
        CHECK(got <= wanted && (got || !given->reply.body->parallel));
        done += got;
    }
    return bytes;
}

bool is_part_of(const answer *part, const answer *whole, uint64_t offset) {
    size_t size = SB_MIN(part->reply.size, WINDOW);
    /* A prime, so that reads end inside elements. */
    char *in_pieces = read_body(part, 0, size, 211);
    char *at_once = read_body(whole, offset, size, size);
    bool same = memcmp(in_pieces, at_once, size) == 0;
    free(in_pieces);
    free(at_once);
    return same;
}
