#include "api/check/match.h"

#include "api/formats/extension.h"
#include "api/json/file_kind.h"
#include "core/base/shape.h"

#include <inttypes.h>

bool sb_check_read(const sb_context *context, const char *name, const char *bytes, size_t size,
                   uint64_t raw_size, sb_stored_file *file, sb_error *error) {
    const sb_format *format = sb_format_promised_by(name);
    format = format == &sb_format_indexed ? &sb_format_safetensors : format;
    if (format && format != &sb_format_json) {
        return sb_stored_read(context, format, bytes, size, file, error);
    }
    const char *other = format ? "text" : sb_other_kind_promised_by(name);
    other = sb_sniff(bytes, size) == SB_FILE_ZIP ? sb_file_kind_text(SB_FILE_ZIP) : other;
    /* Raw elements can spell any header, so the right size decides. */
    format = size == raw_size ? &sb_format_raw : sb_format_sniff(bytes, size);
    if (format == &sb_format_raw && size != raw_size && other) {
        return sb_fail_unreadable(
            error, NULL, "it is %s; save the tensors as safetensors, npy or raw bytes", other);
    }
    return sb_stored_read(context, format, bytes, size, file, error);
}

const sb_stored_tensor *sb_check_counterpart(const sb_stored_file *file, const sb_part *part,
                                             bool is_bundle) {
    return file->count == 1 && !(is_bundle && file->tensors->name)
               ? file->tensors
               : sb_stored_find(file, part->name);
}

/* safetensors has no 4-bit integers, so they stand in pairs as U8. */
static bool holds_pairs(const sb_stored_tensor *stored, const sb_part *part) {
    return strcmp(stored->dtype_text, "U8") == 0 && sb_dtype_in(part->dtype, SB_NIBBLE_INTEGERS) &&
           part->shape.rank && part->shape.dims[part->shape.rank - 1] % 2 == 0;
}

/* Whether NumPy saves the type so. It does not say which of those types it was. */
static bool is_saved_opaque(const sb_dtype *dtype, size_t opaque_size) {
    return dtype->size == opaque_size && !dtype->npy_descr && dtype->id != SB_FLOAT8_E5M2;
}

/* Other formats than GGUF hold blocks as uint8. */
static bool check_dtype(const sb_stored_tensor *stored, const sb_part *part, sb_error *mismatch) {
    bool same = stored->block
                    ? stored->block == part->block
                    : stored->dtype == part->dtype ||
                          (!part->block && (holds_pairs(stored, part) ||
                                            is_saved_opaque(part->dtype, stored->opaque_size)));
    return same ||
           sb_fail(mismatch, NULL, "the file has dtype %.40s, and the request gives %s",
                   stored->dtype && !stored->block ? stored->dtype->name : stored->dtype_text,
                   part->block ? part->block->name : part->dtype->name);
}

static bool check_shape(const sb_stored_tensor *stored, const sb_part *part, sb_error *mismatch) {
    sb_shape wanted = part->shape;
    if (holds_pairs(stored, part)) {
        wanted.dims[wanted.rank - 1] /= 2;
    }
    sb_shape found = sb_shape_in_weights(stored->block, stored->shape);
    wanted = sb_shape_in_weights(stored->block, wanted);
    return sb_shape_unify(&wanted, &found) ||
           sb_fail(mismatch, NULL, "the file has shape %s, and the request gives %s",
                   sb_shape_text(&found).text, sb_shape_text(&wanted).text);
}

static bool check_raw_size(const sb_stored_tensor *stored, const sb_part *part,
                           sb_error *mismatch) {
    return stored->size == part->size ||
           sb_fail(mismatch, NULL, "the file has %zu bytes of elements, and %s %s takes %" PRIu64,
                   stored->size, part->dtype->name, sb_shape_text(&part->shape).text, part->size);
}

/* A 4-bit element that is alone in its byte has zeros above it. */
static bool check_spare_bits(const sb_stored_tensor *stored, const sb_part *part,
                             sb_error *mismatch) {
    size_t alone = part->dtype->bits >= 8 ? 0
                   : stored->is_unpacked  ? stored->size
                                          : sb_shape_count(&part->shape) % 2;
    for (size_t at = stored->size - alone; at < stored->size; at++) {
        unsigned byte = (unsigned char)stored->data[at];
        if (byte > 0xF) {
            return sb_fail(
                mismatch, NULL,
                "byte %zu of the elements is 0x%02x, but holds one %s, so its high bits must be 0",
                at, byte, part->dtype->name);
        }
    }
    return true;
}

bool sb_check_kind(const sb_stored_tensor *stored, const sb_part *part, sb_error *mismatch) {
    bool fits = stored->dtype_text
                    ? check_dtype(stored, part, mismatch) && check_shape(stored, part, mismatch)
                    : check_raw_size(stored, part, mismatch);
    return fits && check_spare_bits(stored, part, mismatch);
}
