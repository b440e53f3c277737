#include "tests/fuzz/requests.h"

#include "api/base/sha256.h"

#include <inttypes.h>
#include <stdio.h>

static const char *text_member(const answer *given, const char *name) {
    return json_string_value(json_object_get(given->json, name));
}

/* The tensors of a safetensors file follow each other from the header's end to the file's. */
static void check_safetensors(const answer *file) {
    uint64_t header_size;
    char *start = read_body(file, 0, sizeof header_size, WINDOW);
    memcpy(&header_size, start, sizeof header_size);
    free(start);
    CHECK(header_size % 8 == 0 && header_size <= file->reply.size - 8);
    char *text = read_body(file, 8, header_size, WINDOW);
    json_t *header = json_loadb(text, header_size, JSON_REJECT_DUPLICATES, NULL), *entry;
    CHECK(json_is_object(header));
    json_object_del(header, "__metadata__");
    json_int_t end = 0, begins, ends;
    const char *name;
    json_object_foreach(header, name, entry) {
        CHECK(json_unpack(entry, "{s[II]}", "data_offsets", &begins, &ends) == 0);
        CHECK(begins == end && ends >= begins);
        end = ends;
    }
    CHECK((uint64_t)end == file->reply.size - 8 - header_size);
    json_decref(header);
    free(text);
}

/* Version 3, and padded to the least alignment that a request may name. */
static void check_gguf(const answer *file) {
    char *start = read_body(file, 0, 8, WINDOW);
    CHECK(memcmp(start, "GGUF\3\0\0\0", 8) == 0 && file->reply.size % 32 == 0);
    free(start);
}

/* The body's end, asked for as a range, unless reaching it takes too long a replay. */
static void check_tail(sb_call call, const answer *whole) {
    if (!whole->reply.size) {
        return;
    }
    uint64_t first = whole->reply.size - SB_MIN(whole->reply.size, 77);
    char range[32];
    snprintf(range, sizeof range, "bytes=%" PRIu64 "-", first);
    call.range = range;
    answer tail;
    ask(call, &tail);
    if (tail.reply.status == 206) {
        CHECK(tail.reply.size == whole->reply.size - first && is_part_of(&tail, whole, first));
    } else {
        CHECK(!whole->reply.body->parallel &&
              strstr(text_member(&tail, "detail"), "max-replay-draws"));
    }
    forget(&tail);
}

static void check_canonical_url(const char *url, const answer *tensor) {
    const char prefix[] = "/v1/tensor?";
    CHECK(strncmp(url, prefix, strlen(prefix)) == 0);
    answer again;
    ask((sb_call){.method = SB_GET, .path = "/v1/tensor", .query = url + strlen(prefix)}, &again);
    CHECK(again.reply.status == 200 && again.reply.size == tensor->reply.size);
    CHECK(strcmp(header_of(&again, "ETag"), header_of(tensor, "ETag")) == 0);
    CHECK(tensor->json ? memcmp(again.reply.text, tensor->reply.text, again.reply.size) == 0
                       : is_part_of(&again, tensor, 0));
    forget(&again);
}

static void check_summary(const answer *summary, const answer *tensor) {
    size_t size = tensor->reply.size;
    CHECK(size <= small_limits.summary_bytes);
    char *bytes = read_body(tensor, 0, size, WINDOW);
    char hex[2 * SB_SHA256_BYTES + 1] = "";
    sb_sha256 hash;
    sb_sha256_begin(&hash);
    sb_sha256_add(&hash, bytes, size);
    sb_sha256_finish_as_hex(&hash, hex, sizeof hex - 1);
    CHECK(strcmp(hex, text_member(summary, "sha256")) == 0);
    free(bytes);

    /* A complex number counts as its two parts. */
    double elements = strstr(text_member(summary, "dtype"), "complex") ? 2 : 1;
    double counted = json_number_value(json_object_get(summary->json, "non_finite"));
    size_t i;
    json_t *number, *histogram = json_object_get(summary->json, "histogram");
    json_array_foreach(json_object_get(summary->json, "shape"), i, number) {
        elements = json_number_value(number) ? elements * json_number_value(number) : 0;
    }
    json_array_foreach(json_object_get(histogram, "counts"), i, number) {
        counted += json_number_value(number);
    }
    CHECK(counted == elements);
}

static void check_served(sb_call call, const answer *tensor, const answer *inferred) {
    CHECK(inferred->reply.status == 200);
    CHECK(strcmp(text_member(inferred, "etag"), header_of(tensor, "ETag")) == 0);
    const char *url = text_member(inferred, "url");
    if (url) {
        check_canonical_url(url, tensor);
    }
    if (tensor->reply.body) {
        CHECK(json_number_value(json_object_get(inferred->json, "bytes")) ==
              (double)tensor->reply.size);
        check_tail(call, tensor);
    }
    if (url && strstr(url, "&format=safetensors")) {
        check_safetensors(tensor);
    }
}

void check_tensor_request(sb_call call) {
    answer tensor, inferred, summary;
    call.path = "/v1/infer";
    ask(call, &inferred);
    call.path = "/v1/tensor";
    ask(call, &tensor);
    if (tensor.reply.status == 200) {
        check_served(call, &tensor, &inferred);
    } else {
        CHECK(!text_member(&inferred, "etag"));
    }
    if (inferred.reply.status == 200) {
        call.path = "/v1/summary";
        ask(call, &summary);
        if (summary.reply.status == 200) {
            CHECK(tensor.reply.status == 200);
            check_summary(&summary, &tensor);
        }
        forget(&summary);
    }
    forget(&tensor);
    forget(&inferred);
}

void check_bundle_request(sb_call call) {
    answer bundle;
    call.path = "/v1/bundle";
    ask(call, &bundle);
    if (bundle.reply.status == 200) {
        bundle.reply.body->format == &sb_format_gguf ? check_gguf(&bundle)
                                                     : check_safetensors(&bundle);
        check_tail(call, &bundle);
    }
    forget(&bundle);
}
