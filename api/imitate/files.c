/* transformers and diffusers write STEM.VARIANT-00001-of-00002.safetensors, and
 * STEM.safetensors.index.VARIANT.json. Older diffusers put the variant after the numbers, and
 * before "index". */
#include "api/imitate/files.h"

#include "api/base/escape.h"
#include "api/base/utf8.h"

#define DIGITS "0123456789"

static bool cut_end(char *name, const char *end) {
    bool ends_so = sb_ends_with(name, end);
    if (ends_so) {
        name[strlen(name) - strlen(end)] = '\0';
    }
    return ends_so;
}

static bool cut_word(char *name, const char *word) {
    char *at = strstr(name, word);
    if (at) {
        memmove(at, at + strlen(word), strlen(at + strlen(word)) + 1);
    }
    return at != NULL;
}

static void cut_shard_numbers(char *name) {
    for (char *dash = name; (dash = strchr(dash, '-')); dash++) {
        char *of = dash + 1 + strspn(dash + 1, DIGITS);
        size_t digits = of > dash + 1 && strncmp(of, "-of-", 4) == 0 ? strspn(of + 4, DIGITS) : 0;
        if (digits) {
            memmove(dash, of + 4 + digits, strlen(of + 4 + digits) + 1);
            return;
        }
    }
}

/* A variant begins with a letter, so that "sd_v1.5" has none. */
static const char *cut_variant(char *name) {
    char *dot = strrchr(name, '.');
    if (!dot || dot == name || (dot[1] | ' ') < 'a' || (dot[1] | ' ') > 'z') {
        return NULL;
    }
    *dot = '\0';
    return dot + 1;
}

void sb_write_files_member(const sb_model *model, sb_text *text) {
    char *stem = (char *)sb_model_text(model, "%s", model->file_name ? model->file_name : "");
    if (!cut_end(stem, ".safetensors") &&
        !(cut_end(stem, ".json") && cut_word(stem, ".safetensors") && cut_word(stem, ".index"))) {
        return;
    }
    cut_shard_numbers(stem);
    const char *variant = cut_variant(stem);
    if (!*stem || !sb_is_utf8(model->file_name)) { /* no request can say it */
        return;
    }
    sb_text_add(text, "  \"files\": {\"stem\": ");
    sb_text_add_escaped_json_string(text, stem);
    if (variant) {
        sb_text_add(text, ", \"variant\": ");
        sb_text_add_escaped_json_string(text, variant);
    }
    sb_text_add(text, sb_model_text(model, ", \"shards\": %zu},\n", model->shard_count));
}
