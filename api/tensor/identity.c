#include "api/tensor/identity.h"

#include "api/tensor/canonical.h"
#include "core/math/libm.h"

static void write_url(const sb_tensor *tensor, bool is_for_etag, sb_text *url) {
    url->size = 0;
    sb_text_add(url, "/v1/tensor");
    sb_write_query(tensor->plan, is_for_etag, url);
    sb_text_add(url, "&format=");
    sb_text_add(url, tensor->format->name);
    if (tensor->format->carries_name) {
        sb_text_add(url, "&name=");
        sb_text_add_percent_encoded(url, tensor->name);
    }
}

bool sb_hash_bytes(sb_sha256 *hash, const void *bytes, size_t size, sb_progress *progress,
                   sb_error *error) {
    enum { PIECE = 64 << 10 };
    for (size_t at = 0; at < size; at += PIECE) {
        if (at && !sb_go_on(progress, error)) {
            return false;
        }
        sb_sha256_add(hash, (const char *)bytes + at, SB_MIN(PIECE, size - at));
    }
    return true;
}

bool sb_identity_add(const sb_tensor *tensor, sb_sha256 *hash, sb_text *url, sb_progress *progress,
                     sb_error *error) {
    const sb_plan *plan = tensor->plan;
    const sb_draw *draw = &plan->draw;
    write_url(tensor, true, url);
    uint64_t x_width = draw->x ? draw->x_dtype->size : 0;
    /* Where the URL's shape is not x's, the length of x's rows completes it. */
    uint64_t x_layout =
        x_width |
        (draw->x && (draw->op->traits & (SB_RESHAPES_X | SB_X_WEIGHS)) ? draw->row_length << 8 : 0);
    uint64_t version = plan->engine->stream_version | (uint64_t)plan->corrections << 32;
    /* The sizes come first, so that no two requests run together into the same bytes. */
    const uint64_t preamble[] = {url->size, x_layout, version,
                                 plan->uses_libm ? SB_LIBM_FINGERPRINT : 0};
    sb_sha256_add(hash, preamble, sizeof preamble);
    return (!url->failed || sb_fail_no_memory(error)) &&
           sb_hash_bytes(hash, url->data, url->size, progress, error) &&
           sb_hash_bytes(hash, draw->x, draw->x_count * x_width, progress, error);
}

sb_etag sb_identity_finish(sb_sha256 *hash) {
    enum { DIGITS = 32 };
    sb_etag etag = {"\""};
    sb_sha256_finish_as_hex(hash, etag.text + 1, DIGITS);
    etag.text[1 + DIGITS] = '"';
    return etag;
}

void sb_complete_url(const sb_tensor *tensor, sb_text *url) {
    const sb_draw *draw = &tensor->plan->draw;
    if (sb_url_has_signed_seed(tensor->plan)) {
        write_url(tensor, false, url);
    }
    if (draw->x && (!draw->x_count || draw->x_count > SB_LONGEST_URL / 4)) {
        url->size = 0;
    } else if (draw->x) {
        sb_write_x(tensor->plan, url);
    }
    url->size = url->size <= SB_LONGEST_URL ? url->size : 0;
}
