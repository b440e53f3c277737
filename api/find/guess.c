#include "api/find/guess.h"

#include "core/base/shape.h"

void sb_guess_vary(sb_guess *guess, unsigned variant) {
    sb_variants kind = guess->source->variants;
    guess->variant = variant;
    guess->offset = kind == SB_VARY_LAUNCHES ? 4 * variant : kind <= SB_VARY_OFFSETS ? variant : 0;
}

static void add_whole(sb_text *text, const char *before, sb_int128 number, const char *after) {
    sb_text_add(text, before);
    sb_text_add_integer(text, number);
    sb_text_add(text, after);
}

static void add_number(sb_text *text, const char *before, double number, const char *after) {
    sb_text_add(text, before);
    if (number > -0x1p53 && number < 0x1p53 && number == (double)(int64_t)number) {
        sb_text_add_integer(text, (int64_t)number);
    } else {
        sb_text_add_json_real(text, &sb_dtypes[SB_FLOAT64], number);
    }
    sb_text_add(text, after);
}

static void add_word(sb_text *text, const char *before, const char *word) {
    sb_text_add(text, before);
    sb_text_add_json_string(text, word);
}

static void add_split(sb_text *text, unsigned parts, unsigned part, const char *after) {
    add_whole(text, "{\"split\":[", parts, ",");
    add_whole(text, "", part, "]}");
    sb_text_add(text, after);
}

/* The ways in which programs derive keys take turns, so that the short paths of each come first. */
static void add_jax_steps(sb_text *text, unsigned variant) {
    unsigned number = variant / 4, parts = 2;
    if (variant % 4 == 0) {
        for (; number >= parts; parts++) {
            number -= parts;
        }
        add_split(text, parts, number, "");
    } else if (variant % 4 == 1) { /* key, subkey = split(key), again and again */
        for (unsigned i = 0; i < number / 2; i++) {
            add_split(text, 2, 0, ",");
        }
        add_split(text, 2, 1 - number % 2, "");
    } else if (variant % 4 == 2) { /* any tree of splits in two, by the digits of a number */
        for (number += 4; number > 1; number /= 2) {
            add_split(text, 2, number % 2, number > 3 ? "," : "");
        }
    } else {
        add_whole(text, "{\"fold_in\":", number, "}");
    }
}

static void add_variant(const sb_guess *guess, sb_text *text) {
    unsigned variant = guess->variant;
    sb_variants kind = guess->source->variants;
    if (kind == SB_VARY_KEYS && variant) {
        sb_text_add(text, ",\"key_path\":[");
        add_jax_steps(text, variant - 1);
        sb_text_add(text, "]");
    } else if (kind == SB_VARY_LINEN_LAYERS && variant) {
        add_whole(text, ",\"key_path\":[{\"flax\":[\"Dense_", variant - 1, "\",1]}]");
    } else if (kind == SB_VARY_LINEN_LAYERS) {
        sb_text_add(text, ",\"key_path\":[{\"flax\":[1]}]");
    } else if (kind == SB_VARY_UNSEEDED_OPS && variant) {
        add_whole(text, ",\"key_path\":[{\"unseeded_op\":", variant, "}]");
    } else if (kind == SB_VARY_INITIALIZERS) {
        add_whole(text, ",\"key_path\":[{\"initializer\":", variant, "}]");
    } else if (kind == SB_VARY_SECOND_SEEDS && variant == 1) {
        sb_text_add(text, ",\"seed2\":");
        sb_text_add(text, guess->seed);
    } else if (kind == SB_VARY_SECOND_SEEDS) {
        add_whole(text, ",\"seed2\":", variant ? variant - 1 : 0, "");
    }
    if (guess->offset) {
        add_whole(text, ",\"offset\":", guess->offset, "");
    }
    if (guess->has_spare) {
        add_number(text, ",\"spare\":", guess->spare, "");
    }
}

static void add_attrs(const sb_guess *guess, sb_text *text) {
    bool has_bounds = sb_guess_has_bounds(guess), is_stepped = guess->is_scaled && guess->by_steps;
    bool is_strided =
        sb_guess_is(guess, SB_STRIDED_PAIRS) && sb_shape_count(&guess->shape) >= SB_FIND_BLOCK;
    double first = guess->attrs[0], second = guess->attrs[1];
    bool lacks_defaults = guess->source->variants == SB_VARY_INITIALIZERS;
    if (sb_guess_is_mask(guess)) {
        add_number(text, ",\"attrs\":{\"p\":", first, "}");
    } else if (guess->is_scaled ? !is_stepped : lacks_defaults) {
        add_number(text, has_bounds ? ",\"attrs\":{\"low\":" : ",\"attrs\":{\"mean\":", first, "");
        add_number(text, has_bounds ? ",\"high\":" : ",\"std\":", guess->is_scaled ? second : 1,
                   is_strided ? ",\"strided\":true}" : "}");
    } else if (is_strided) {
        sb_text_add(text, ",\"attrs\":{\"strided\":true}");
    }
    if (is_stepped) {
        add_number(text, ",\"then\":[{\"mul\":", has_bounds ? second - first : second, "}");
        if (first != 0) {
            add_number(text, ",{\"add\":", first, "}");
        }
        sb_text_add(text, "]");
    }
}

void sb_guess_write(const sb_guess *guess, sb_text *text) {
    add_word(text, "{\"engine\":", guess->source->engine);
    if (guess->source->traits & (SB_JAX_0_6 | SB_JAX_0_12)) {
        add_word(text, ",\"version\":", sb_guess_is(guess, SB_JAX_0_6) ? "0.6.2" : "0.12.2");
    }
    if (guess->card) {
        add_word(text, ",\"device\":", guess->card);
    }
    sb_text_add(text, ",\"seed\":");
    sb_text_add(text, guess->seed);
    add_variant(guess, text);
    add_word(text, ",\"op\":", sb_ops[guess->source->op].name);
    add_word(text, ",\"dtype\":", guess->dtype->name);
    sb_text_add(text, ",\"shape\":[");
    for (int axis = 0; axis < guess->shape.rank; axis++) {
        add_whole(text, axis ? "," : "", guess->shape.dims[axis], "");
    }
    sb_text_add(text, "]");
    add_attrs(guess, text);
    if (guess->cast) {
        add_word(text, ",\"cast\":", guess->cast->name);
    }
    if (guess->rows || guess->columns) {
        sb_text_add(text, ",\"slice\":\"");
        if (guess->rows) {
            add_whole(text, "", guess->first_row, ":");
            add_whole(text, "", guess->first_row + guess->rows, guess->columns ? "," : "");
        }
        if (guess->columns) {
            add_whole(text, "...,0:", guess->columns, "");
        }
        sb_text_add(text, "\"");
    }
    sb_text_add(text, "}");
}
