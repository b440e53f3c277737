#include "api/imitate/packed.h"

#define WORD_BITS 32
#define USUAL_BITS 4

static bool is_packed(const sb_stored_tensor *tensor) {
    return tensor->dtype->id == SB_INT32 && tensor->shape.rank >= 2 &&
           sb_ends_with(tensor->name, "weight_packed");
}

/* 0 if the config names none, and -1 if it names several. */
static int configured_bits(const sb_json *config) {
    const sb_json *groups =
        sb_json_get(sb_json_get(config, "quantization_config"), "config_groups");
    int64_t found = 0;
    for (size_t i = 0; i < sb_json_member_count(groups); i++) {
        const sb_json *weights = sb_json_get(sb_json_value_at(groups, i), "weights");
        const char *type = sb_json_string(sb_json_get(weights, "type"));
        int64_t bits = sb_json_integer(sb_json_get(weights, "num_bits"));
        if (bits <= 0 || bits > WORD_BITS || (type && strcmp(type, "int") != 0)) {
            continue;
        }
        if (found && bits != found) {
            return -1;
        }
        found = bits;
    }
    return (int)found;
}

/* The sizes that the model's layers are seen to give or take. */
static bool list_widths(const sb_model *model, sb_table *widths) {
    for (const sb_table_entry *entry = model->tensors.first; entry; entry = entry->next) {
        const sb_stored_tensor *tensor = entry->value;
        int axes = sb_ends_with(tensor->name, "weight") ? tensor->shape.rank
                   : is_packed(tensor)                  ? tensor->shape.rank - 1
                                                        : 0;
        for (int axis = 0; axis < axes; axis++) {
            sb_table_add(widths, sb_integer_text(tensor->shape.dims[axis]).text, NULL,
                         model->context->arena);
        }
        if (!sb_model_go_on(model, 0)) {
            return false;
        }
    }
    return true;
}

/* A width of codes fits if every packed layer then has as many inputs as some layer is wide. It
 * sets `packed_bits` if just one does. */
static bool fit_bits(sb_model *model) {
    sb_table widths = {0};
    int fitting = 2 | 4 | 8;
    bool goes_on = list_widths(model, &widths);
    for (const sb_table_entry *entry = model->tensors.first; goes_on && entry;
         entry = entry->next) {
        const sb_stored_tensor *tensor = entry->value;
        for (int bits = 2; bits <= 8 && is_packed(tensor); bits *= 2) {
            sb_int128 words = tensor->shape.dims[tensor->shape.rank - 1];
            if (!sb_table_find(&widths, sb_integer_text(words * (WORD_BITS / bits)).text)) {
                fitting &= ~bits;
            }
        }
        goes_on = sb_model_go_on(model, 0);
    }
    model->packed_bits = fitting & (fitting - 1) ? 0 : fitting;
    return goes_on;
}

const sb_stored_tensor *sb_first_packed(const sb_model *model) {
    const sb_table_entry *entry = model->tensors.first;
    while (entry && !is_packed(entry->value)) {
        entry = entry->next;
    }
    return entry ? entry->value : NULL;
}

bool sb_find_packed_bits(sb_model *model) {
    const sb_stored_tensor *packed = sb_first_packed(model);
    model->packed_bits = packed ? configured_bits(model->config) : USUAL_BITS;
    if (!model->packed_bits && !fit_bits(model)) {
        return false;
    }
    if (model->packed_bits <= 0) {
        sb_refuse_tensor(
            model, packed,
            model->packed_bits
                ? "is in a model whose config.json mixes widths of codes"
                : "has codes whose width the shapes do not show. Put the model's config.json "
                  "beside the file, and give their folder; or give it as config");
    }
    return model->packed_bits > 0;
}
