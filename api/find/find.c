/* The search goes in rounds that reach ever further, and ends with the first that finds anything.
 * So a match is weighed only against the places that were as likely as its own. */
#include "api/find/find.h"

#include "api/find/scan.h"
#include "api/input/generator.h"

#include <stdlib.h>

#define MOST_MATCHES 10
#define MOST_WORK ((uint64_t)100 << 20)
#define LONGEST_SEED 256
/* A match is in doubt if chance would give more than this many like it. */
#define DOUBT 1e-3

#define SB_SETS_FLOAT32 SB_ONLY(FLOAT32)
#define SB_SETS_FLOAT64 SB_ONLY(FLOAT64)
#define SB_SETS_HALVES SB_HALF_FLOATS
#define SB_SETS_BOOL SB_ONLY(BOOL)
#define SB_SETS_INT32 SB_ONLY(INT32)
#define SB_SETS_INT64 SB_ONLY(INT64)

static const sb_find_source sources[] = {
#define SB_SOURCE(engine, op, dtypes, variants, count, traits)                                     \
    {engine, SB_OP_##op, SB_SETS_##dtypes, SB_VARY_##variants, count, traits},
#include "api/find/sources.def"
#undef SB_SOURCE
};

static const char *const common_seeds[] = {
    "42",  "0",    "1",    "123",   "1234", "2",    "3",    "4",    "5",    "7",    "10",   "100",
    "666", "1337", "3407", "12345", "2020", "2021", "2022", "2023", "2024", "2025", "2026", "1000",
};

typedef struct {
    size_t seeds; /* how many of the common ones */
    sb_reach with_seed, without;
    bool takes_corner;
} search_round;

#define DEEPEST (1 << 17)
static const search_round rounds[] = {
    {SB_COUNT_OF(common_seeds), {1, 1, false}, {1, 1, false}, false},
    {SB_COUNT_OF(common_seeds), {1024, 32, false}, {128, 4, false}, false},
    {5, {1024, 32, true}, {128, 4, true}, false},
    {2, {DEEPEST, 4096, false}, {DEEPEST / 4, 512, false}, false},
    {2, {DEEPEST / 8, 1, true}, {DEEPEST / 32, 1, true}, false},
    {5, {1024, 16, false}, {1, 1, false}, true},
};

typedef struct {
    sb_scan scan;
    sb_match matches[MOST_MATCHES + 1]; /* the likeliest first */
    size_t count;
} search_state;

static bool is_hinted(const sb_clue *clue, const sb_guess *guess) {
    const char *hint = clue->likely_engines;
    return hint && sb_starts_with(guess->source->engine, hint);
}

static bool is_likelier(const sb_clue *clue, const sb_match *one, const sb_match *other) {
    /* Of two explanations, the one that leaves far less to chance. */
    if (one->chance * 100 < other->chance && other->chance > 1e-15) {
        return true;
    }
    if (other->chance * 100 < one->chance && one->chance > 1e-15) {
        return false;
    }
    if (is_hinted(clue, &one->guess) != is_hinted(clue, &other->guess)) {
        return is_hinted(clue, &one->guess);
    }
    return !one->guess.cast != !other->guess.cast ? !one->guess.cast
                                                  : one->distance < other->distance;
}

static void add_match(search_state *state, const sb_match *match) {
    size_t at = state->count;
    for (; at && is_likelier(state->scan.search.clue, match, &state->matches[at - 1]); at--) {
        state->matches[at] = state->matches[at - 1];
    }
    state->matches[at] = *match;
    state->count = SB_MIN(state->count + 1, MOST_MATCHES);
}

/* One request for a framework's op will do, where its other dtypes and releases round alike. */
static bool is_explained(const search_state *state, const sb_guess *guess) {
    for (size_t i = 0; i < state->count; i++) {
        const sb_guess *found = &state->matches[i].guess;
        size_t length = strlen(found->source->engine);
        if (found->seed == guess->seed && found->source->op == guess->source->op &&
            strncmp(found->source->engine, guess->source->engine, length) == 0 &&
            (!guess->source->engine[length] ||
             strcmp(guess->source->engine + length, "-2.6") == 0)) {
            return true;
        }
    }
    return false;
}

/* A draw in the clue's own dtype, or else one that is cast to it. */
static bool choose_dtypes(const sb_clue *clue, const sb_dtype *drawn, bool casts, sb_guess *guess) {
    if (!sb_dtype_in(drawn, guess->source->dtypes) ||
        sb_dtype_is_integer(drawn) != clue->is_integer) {
        return false;
    }
    guess->dtype = clue->is_integer && clue->dtype && !casts ? clue->dtype : drawn;
    guess->cast = clue->dtype != guess->dtype ? clue->dtype : NULL;
    for (uint64_t i = 0; !clue->is_integer && i < SB_MIN(clue->count, 4); i++) {
        sb_seen seen = sb_clue_at(clue, i);
        if (drawn->bits == 16 && !sb_seen_fits(seen, sb_dtype_round(drawn, seen.value))) {
            return false;
        }
    }
    return casts == (guess->cast != NULL);
}

static void scan_seed(search_state *state, const char *seed) {
    sb_scan *scan = &state->scan;
    for (int casts = 0; casts < 2; casts++) {
        for (size_t i = 0; i < SB_COUNT_OF(sources); i++) {
            for (size_t id = 0; id < SB_DTYPE_COUNT && sb_search_goes_on(&scan->search); id++) {
                sb_match match = {.guess = {.source = &sources[i], .seed = seed}};
                if (choose_dtypes(scan->search.clue, &sb_dtypes[id], casts, &match.guess) &&
                    !is_explained(state, &match.guess) && sb_scan_source(scan, &match)) {
                    add_match(state, &match);
                }
            }
        }
    }
}

static bool is_certain(const search_state *state, size_t index) {
    return index < state->count && state->matches[index].chance * state->scan.places < DOUBT;
}

static void explain_nothing(const search_state *state, bool has_seed, sb_text *note) {
    const sb_scan *scan = &state->scan;
    if (scan->near.source) {
        sb_text_add(note, "no request was found for all the values, but the first are those of ");
        sb_guess_write(&scan->near, note);
        return;
    }
    sb_text_add(note, has_seed ? "no request was found with this seed"
                               : "no request was found with the common seeds; give the program's");
    if (!sb_search_goes_on(&scan->search)) {
        sb_text_add(note, ". The search reached its bound on work; give more neighbouring values");
    } else if (!scan->search.clue->is_integer) {
        sb_text_add(note, ". If the last digits may differ, as on another CPU, give fewer");
    }
}

static void report(const search_state *state, bool has_seed, sb_findings *findings) {
    findings->is_certain = is_certain(state, 0);
    for (size_t i = 0; i < state->count; i++) {
        if (!findings->is_certain || is_certain(state, i)) {
            sb_guess_write(&state->matches[i].guess, &findings->requests);
            sb_text_add(&findings->requests, "\n");
        }
    }
    if (!state->count) {
        explain_nothing(state, has_seed, &findings->note);
    } else if (!findings->is_certain) {
        sb_text_add(&findings->note, "the digits are too few to rule out chance; give more values "
                                     "or more digits");
        sb_text_add(&findings->note, has_seed ? "" : ", and the seed");
    }
}

static bool search(const sb_context *context, const sb_clue *clue, const char *seed,
                   sb_findings *findings, sb_error *error) {
    search_state *state = sb_take(sizeof *state, context->arena, error);
    double *values = sb_take(SB_SCAN_ROOM(DEEPEST), context->arena, error);
    context->progress->has_planned = true;
    if (!state || !values ||
        !sb_check_memory(context->limits, context->arena->bytes, NULL, error) ||
        !sb_tell_memory(context->progress, context->arena->bytes, error)) {
        return false;
    }
    sb_scan *scan = &state->scan;
    *scan = (sb_scan){{context, clue, error, .most_work = MOST_WORK + 4 * clue->count},
                      .values = values};
    state->count = 0;
    sb_clue corner;
    for (const search_round *round = rounds; round < rounds + SB_COUNT_OF(rounds); round++) {
        scan->reach = seed ? round->with_seed : round->without;
        if (round->takes_corner && (scan->near.source || !sb_clue_as_corner(clue, &corner))) {
            break;
        }
        scan->search.clue = round->takes_corner ? &corner : clue;
        for (size_t i = 0; i < (seed ? 1 : round->seeds); i++) {
            scan_seed(state, seed ? seed : common_seeds[i]);
        }
        /* A line or a corner fits so easily that only a certain match is worth telling. */
        if ((scan->reach.fits_scale || round->takes_corner) && !is_certain(state, 0)) {
            state->count = 0;
        }
        if (state->count) {
            break;
        }
    }
    if (scan->search.has_failed) {
        return false;
    }
    report(state, seed != NULL, findings);
    return !(findings->requests.failed || findings->note.failed) || sb_fail_no_memory(error);
}

void sb_text_add_json_list(sb_text *text, const sb_json *value) {
    const char *string = sb_json_string(value);
    if (sb_json_is(value, SB_JSON_ARRAY)) {
        sb_text_add(text, "[");
        for (size_t i = 0; i < sb_json_item_count(value); i++) {
            sb_text_add(text, i ? "," : "");
            sb_text_add_json_list(text, sb_json_item(value, i));
        }
        sb_text_add(text, "]");
    } else if (sb_json_is(value, SB_JSON_REAL)) {
        sb_text_add_real(text, &sb_dtypes[SB_FLOAT64], value->real);
    } else if (!string) {
        sb_text_add(text, sb_json_text(value).text);
    } else if (string[0] && !string[strspn(string, "0123456789")] &&
               (string[0] != '0' || !string[1])) {
        sb_text_add(text, string);
    } else {
        sb_text_add_json_string(text, string);
    }
}

bool sb_find(const sb_context *context, const char *bytes, size_t size, const sb_fields *fields,
             sb_findings *findings, sb_error *error) {
    const sb_json *seed = fields->values[SB_FIELD_SEED], *name = fields->values[SB_FIELD_NAME];
    const char *dtype_name = NULL;
    const sb_dtype *dtype = NULL;
    sb_spec spec;
    sb_clue clue;
    if (name && !sb_json_string(name)) {
        return sb_fail_value(error, "name", "a string", name);
    }
    if ((seed && !sb_decode_seed(seed, &spec, context->arena, error)) ||
        !sb_json_name(fields->values[SB_FIELD_DTYPE], "dtype", &dtype_name, context->arena,
                      error) ||
        (dtype_name && !(dtype = sb_dtype_find(dtype_name, "dtype", error))) ||
        !sb_clue_read(context, bytes, size, dtype, sb_json_string(name), &clue, error)) {
        return false;
    }
    if (seed && sb_json_is_bracketed(seed) &&
        !(seed = sb_json_list(seed, "seed", ",", SB_LONGEST_SEED_LIST, context->arena, error))) {
        return false;
    }
    sb_text text = {0};
    if (seed) {
        sb_text_add_json_list(&text, seed);
    }
    bool is_done = text.failed ? sb_fail_no_memory(error)
                   : text.size > LONGEST_SEED
                       ? sb_fail(error, "seed", "seed may have %d characters", LONGEST_SEED)
                       : search(context, &clue, text.data, findings, error);
    free(text.data);
    return is_done;
}
