#include "api/bundle/survey.h"

#include "api/formats/format.h"
#include "api/formats/safetensors.h"
#include "api/input/model_files.h"
#include "api/tensor/cheap.h"
#include "core/fill/reader.h"
#include "core/plan/cost.h"

#include <stdlib.h>

/* Matching can take a step for each pair of a name's byte and a glob's. Few globs keep that in
 * proportion to the request, however many the names. */
#define FEW_GLOB_BYTES (16 << 10)
#define MATCHING_LIMIT ((uint64_t)1 << 32)
#define MATCHING_PIECE (1 << 18)

/* Core checks an inherited list again for each tensor. Beyond a few values each, the tensors draw
 * on an allowance that is in proportion to the request. */
#define FEW_VALUES 64
#define SPARE_VALUES (1 << 18)
#define SPARE_VALUES_PER_BYTE 8

/* Planning a larger entry again for every read would slow the reading. */
#define LIGHT_VALUES 512
#define LIGHT_BYTES 8192

static size_t entry_count(const sb_bundle *bundle) {
    return sb_json_member_count(bundle->entries) + sb_json_item_count(bundle->entries);
}

static bool check_matching(const sb_bundle *bundle, sb_error *error) {
    size_t name_bytes = 0;
    for (size_t i = 0; bundle->glob_bytes > FEW_GLOB_BYTES && i < entry_count(bundle); i++) {
        const sb_json *entries = bundle->entries;
        if (bundle->is_program) {
            sb_json_count(sb_json_item(entries, i), &name_bytes);
        } else if (strcmp(sb_json_key_at(entries, i), SB_SAFETENSORS_METADATA) != 0) {
            name_bytes += strlen(sb_json_key_at(entries, i)) + 1;
        }
    }
    return (sb_uint128)bundle->glob_bytes * name_bytes <= MATCHING_LIMIT ||
           sb_fail(
               error, "rules",
               "the globs have over 16 KiB, and their bytes (%s) times the names' bytes (%s) "
               "exceed the limit of 2^32; give a tensor its own fields in place of its own rule",
               sb_integer_text(bundle->glob_bytes).text, sb_integer_text(name_bytes).text);
}

bool sb_survey_begin(sb_survey *survey, sb_index *index, uint64_t request_bytes, sb_error *error) {
    sb_bundle *bundle = &index->bundle;
    size_t count = entry_count(bundle);
    survey->index = index;
    survey->spare_values = SPARE_VALUES + SPARE_VALUES_PER_BYTE * request_bytes;
    bundle->all = sb_take(count * sizeof(sb_entry), error);
    index->placed = sb_take(count * sizeof(const sb_entry *), error);
    if (!bundle->all || !index->placed) {
        return false;
    }
    if (bundle->is_program) {
        index->body.chained = !sb_engine_find(bundle->top.spec.engine, error)->advance;
        index->parts = sb_take(count * sizeof *index->parts, error);
        index->positions = sb_take(count * sizeof *index->positions, error);
    }
    return (!bundle->is_program || (index->parts && index->positions)) &&
           check_matching(bundle, error);
}

static bool begin_matching(sb_survey *survey, const sb_entry *entry, const sb_own_fields *own,
                           sb_error *error) {
    const sb_bundle *bundle = &survey->index->bundle;
    survey->is_matching = true;
    survey->next_rule = 0;
    survey->candidate = sb_candidate_named(entry->name);
    sb_decoded decoded;
    return !bundle->has_when || (sb_bundle_decode(bundle, entry, own, &decoded, error) &&
                                 sb_candidate_describe(&survey->candidate, &decoded, error));
}

/* It goes on past the entry's rule, for those that no tensor has fitted yet. Returns false if the
 * search is not over. */
static bool find_rule(sb_survey *survey, sb_entry *entry) {
    sb_bundle *bundle = &survey->index->bundle;
    for (int64_t budget = MATCHING_PIECE;
         survey->next_rule < bundle->rule_count && (!entry->rule || bundle->needy_rules);) {
        sb_rule *rule = &bundle->rules[survey->next_rule];
        sb_glob_verdict verdict =
            entry->rule && !rule->needs_tensor ? SB_GLOB_DIFFERS
            : budget > 0 ? sb_selector_match(&rule->selector, &survey->candidate, &budget)
                         : SB_GLOB_UNDECIDED;
        if (verdict == SB_GLOB_UNDECIDED) {
            return false;
        }
        survey->next_rule++;
        if (verdict == SB_GLOB_MATCHES) {
            bundle->needy_rules -= rule->needs_tensor;
            rule->needs_tensor = false;
            entry->rule = entry->rule ? entry->rule : (uint32_t)survey->next_rule;
        }
    }
    survey->is_matching = false;
    return true;
}

static const sb_rule *rule_of(const sb_survey *survey, const sb_entry *entry) {
    static const sb_rule none;
    return entry->rule ? &survey->index->bundle.rules[entry->rule - 1] : &none;
}

static bool weigh(sb_survey *survey, const sb_entry *entry, sb_error *error) {
    size_t inherited = survey->index->bundle.top_values + rule_of(survey, entry)->values;
    size_t excess = inherited - SB_MIN(inherited, FEW_VALUES);
    if (excess > survey->spare_values) {
        return sb_fail(
            error, NULL,
            "each tensor checks the lists that it inherits, %zu values here, and by this "
            "one they pass the limit of 2^18 values and 8 for each byte of the request; "
            "shorten the shared lists, or split the bundle",
            inherited);
    }
    survey->spare_values -= excess;
    size_t bytes = entry->name ? strlen(entry->name) : 0;
    size_t values =
        inherited + sb_json_count(sb_entry_object(&survey->index->bundle, entry), &bytes);
    survey->cost.needs_cursor |= values > LIGHT_VALUES || bytes > LIGHT_BYTES;
    return true;
}

static bool plan_as_it_is(const sb_survey *survey, const sb_entry *entry, const sb_own_fields *own,
                          sb_decoded *decoded, sb_tensor *tensor, sb_error *error) {
    if (!sb_bundle_decode(&survey->index->bundle, entry, own, decoded, error)) {
        return false;
    }
    decoded->spec.resume = survey->checkpoint;
    return sb_tensor_plan_decoded(decoded, tensor, error) &&
           sb_plan_check_known(tensor->plan, error);
}

static bool plan_entry(const sb_survey *survey, sb_entry *entry, const sb_own_fields *own,
                       sb_decoded *decoded, sb_tensor *tensor, sb_error *error) {
    if (!plan_as_it_is(survey, entry, own, decoded, tensor, error)) {
        return false;
    }
    if (tensor->plan->engine == &sb_engine_philox && decoded->spec.has_seed2 &&
        !(own->given & SB_FIELD_BIT(SEED2))) {
        return sb_fail(error, "seed2",
                       "a shared seed2 would give tensors the same values; under philox each takes "
                       "its own from its name");
    }
    entry->takes_cast = survey->index->bundle.cast && entry->name && !decoded->spec.cast &&
                        tensor->plan->dtype->kind == SB_KIND_FLOAT;
    if (!entry->takes_cast) {
        return true;
    }
    sb_tensor_free(tensor);
    return plan_as_it_is(survey, entry, own, decoded, tensor, error);
}

static int compare_forms(const void *left, const void *right) {
    const sb_form *a = left, *b = right;
    return a->dtype != b->dtype ? (int)a->dtype->id - (int)b->dtype->id
           : a->rank != b->rank ? (int)a->rank - (int)b->rank
                                : memcmp(a->dims, b->dims, a->rank * sizeof *a->dims);
}

/* A new form goes into the `lasting` arena. NULL if memory runs out. */
static const sb_form *form_of(sb_survey *survey, const sb_part *part, sb_arena *lasting) {
    size_t rank = (size_t)part->shape.rank, size = sizeof(sb_form) + rank * sizeof(int64_t);
    sb_form *wanted = sb_arena_take(size);
    if (!wanted) {
        return NULL;
    }
    *wanted = (sb_form){part->dtype, part->size, rank};
    memcpy(wanted->dims, part->shape.dims, rank * sizeof(int64_t));
    const sb_form *known = sb_tree_find(&survey->forms, wanted, compare_forms);
    if (known) {
        return known;
    }
    void *kept = sb_arena_take_from(lasting, size);
    return kept ? sb_tree_add(&survey->forms, memcpy(kept, wanted, size), compare_forms,
                              &survey->trees)
                : NULL;
}

static bool check_name_is_new(sb_survey *survey, const char *name, sb_error *error) {
    const char *first = sb_tree_add(&survey->names, name, sb_compare_strings, &survey->trees);
    return first == name ||
           (first ? sb_fail(error, "name", "an earlier draw is called \"%.200s\" too", name)
                  : sb_fail_no_memory(error));
}

static bool add_part(sb_survey *survey, sb_entry *entry, const sb_tensor *tensor, sb_arena *lasting,
                     sb_error *error) {
    sb_index *index = survey->index;
    const sb_format *format = index->body.format;
    sb_part part = sb_part_of(tensor);
    if (!sb_format_check(format, &part, error) ||
        (index->parts && !check_name_is_new(survey, entry->name, error))) {
        return false;
    }
    if (index->parts) {
        index->parts[index->body.part_count] = index->placed_count;
    }
    index->body.part_count++;
    survey->cost.data_bytes += part.size;
    entry->form = form_of(survey, &part, lasting);
    return entry->form || sb_fail_no_memory(error);
}

static void add_cost(sb_bundle_cost *cost, const sb_tensor *tensor) {
    const sb_plan *plan = tensor->plan;
    cost->held_elements = SB_MAX(cost->held_elements, sb_held_elements(plan));
    cost->reading_memory = SB_MAX(cost->reading_memory, sb_tensor_memory(tensor));
    cost->share_of_cheap += sb_share_of_cheap(plan, UINT64_MAX);
    cost->needs_cursor |= sb_plan_is_sequential(plan);
    for (size_t i = 0; i < sb_engine_count; i++) {
        cost->engines |= (uint64_t)(sb_engines[i] == plan->engine) << i;
    }
}

/* What a chain's draw leaves unread has to be passed over, but only if a tensor comes after it. */
static void add_replay(sb_survey *survey, const sb_entry *entry, const sb_plan *plan) {
    double reading = entry->name ? sb_replay_work(plan, 0) : 0;
    if (entry->name && plan->count) {
        survey->cost.replay_work += survey->unfinished_work + reading;
        survey->unfinished_work = 0;
    }
    if (survey->index->body.chained) {
        double passing = sb_finish_work(plan);
        bool is_read_whole = entry->name && plan->count && plan->count == plan->draw.count;
        survey->unfinished_work += is_read_whole ? 0 : SB_MAX(passing - reading, 0);
        survey->index->positions[survey->index->placed_count] =
            (uint64_t)SB_MIN(survey->passed_work, 0x1p63);
        survey->passed_work += passing;
    }
}

/* For a generator that moves by arithmetic, which finishes a draw at once. */
static bool step_generator(sb_survey *survey, const sb_plan *plan, sb_error *error) {
    survey->index->positions[survey->index->placed_count] = plan->draw.offset;
    sb_reader *reader = sb_reader_open(plan);
    sb_checkpoint *next = reader && sb_reader_finish(reader) ? sb_reader_checkpoint(reader) : NULL;
    sb_reader_close(reader);
    free(survey->checkpoint);
    survey->checkpoint = next;
    return next || sb_fail_no_memory(error);
}

static bool place(sb_survey *survey, sb_entry *entry, const sb_own_fields *own,
                  const sb_tensor *tensor, sb_error *error) {
    sb_index *index = survey->index;
    bool is_program = index->bundle.is_program;
    add_cost(&survey->cost, tensor);
    add_replay(survey, entry, tensor->plan);
    if (is_program && !index->body.chained && !step_generator(survey, tensor->plan, error)) {
        return false;
    }
    index->placed[index->placed_count++] = entry;
    survey->inherited |= ~(own->given | rule_of(survey, entry)->given | SB_FIELD_BIT(CAST)) |
                         (entry->takes_cast ? SB_FIELD_BIT(CAST) : 0);
    return is_program || sb_check_words_are_new(&survey->words_read, entry->name, tensor->plan,
                                                own->given, error);
}

static bool begin_entry(sb_survey *survey, sb_entry *entry, sb_own_fields *own, sb_error *error) {
    const sb_bundle *bundle = &survey->index->bundle;
    size_t values = sb_json_count(sb_entry_object(bundle, entry), NULL);
    error->status = SB_OK;
    if (!sb_check_limit(bundle->limits, &bundle->limits->json_values, values, NULL, error) ||
        !sb_bundle_read_entry(bundle, entry, own, error)) {
        return false;
    }
    if (bundle->is_program) {
        entry->name = sb_json_string(own->fields.values[SB_FIELD_NAME]);
    }
    return !entry->name || begin_matching(survey, entry, own, error);
}

static sb_outcome survey_entry(sb_survey *survey, sb_entry *entry, sb_arena *lasting,
                               sb_error *error) {
    sb_own_fields own;
    bool resumes = survey->is_matching;
    if (!resumes && !begin_entry(survey, entry, &own, error)) {
        return SB_FAILED;
    }
    if (entry->name && !find_rule(survey, entry)) {
        return SB_UNFINISHED;
    }
    /* What was read before the search paused has gone with that piece's arena. */
    if (resumes && !sb_bundle_read_entry(&survey->index->bundle, entry, &own, error)) {
        return SB_FAILED;
    }
    sb_decoded decoded;
    sb_tensor tensor = {0};
    bool valid = weigh(survey, entry, error) &&
                 plan_entry(survey, entry, &own, &decoded, &tensor, error) &&
                 (!entry->name || add_part(survey, entry, &tensor, lasting, error)) &&
                 (!own.repeat || place(survey, entry, &own, &tensor, error));
    sb_tensor_free(&tensor);
    return valid ? SB_FINISHED : SB_FAILED;
}

static void point_to_imitate(const sb_bundle *bundle, const sb_entry *entry, sb_error *error) {
    if (sb_json_get(bundle->entries, "weight_map")) {
        sb_fail_if_model_file(bundle->entries, error);
    } else if (strcmp(error->field, "dtype") == 0 &&
               sb_json_get(sb_entry_object(bundle, entry), "data_offsets")) {
        sb_append(error->detail, sizeof error->detail,
                  ". From a real header, `seedbed imitate` makes rules that suit each tensor");
    }
}

/* A seed2 that the entry has only inherited is at fault where it stands. */
static void locate_error(const sb_survey *survey, const sb_entry *entry, sb_error *error) {
    if (strcmp(error->field, "seed2") == 0 &&
        !sb_json_get(sb_entry_object(&survey->index->bundle, entry), "seed2")) {
        if (rule_of(survey, entry)->given & SB_FIELD_BIT(SEED2)) {
            sb_fail_within(error, "rules[%u]", entry->rule - 1);
        }
    } else if (survey->index->bundle.is_program) {
        sb_fail_within(error, "draws[%zu]", survey->next);
    } else {
        sb_fail_within(error, "tensors.%.200s", entry->name);
    }
}

sb_outcome sb_survey_advance(sb_survey *survey, sb_error *error) {
    const sb_index *index = survey->index;
    const sb_bundle *bundle = &index->bundle;
    if (survey->next == entry_count(bundle)) {
        return sb_check_all_is_used(bundle, survey->inherited, index->body.part_count, error)
                   ? SB_FINISHED
                   : SB_FAILED;
    }
    sb_entry *entry = &bundle->all[survey->next];
    if (!survey->is_matching) {
        *entry = bundle->is_program
                     ? (sb_entry){.follows = index->placed_count > 0}
                     : (sb_entry){.name = sb_json_key_at(bundle->entries, survey->next)};
    }
    if (!bundle->is_program && strcmp(entry->name, SB_SAFETENSORS_METADATA) == 0) {
        const sb_json *metadata = sb_entry_object(bundle, entry);
        survey->metadata = sb_json_is(metadata, SB_JSON_NULL) ? NULL : metadata;
        survey->next++;
        return SB_UNFINISHED;
    }
    sb_arena passing = {0}, *lasting = sb_arena_enter(&passing);
    sb_outcome outcome = survey_entry(survey, entry, lasting, error);
    sb_arena_enter(lasting);
    lasting->failed |= !sb_arena_free(&passing);
    if (outcome == SB_FAILED) {
        point_to_imitate(bundle, entry, error);
        locate_error(survey, entry, error);
        return SB_FAILED;
    }
    survey->next += outcome == SB_FINISHED;
    return SB_UNFINISHED;
}

uint64_t sb_survey_memory(const sb_survey *survey) {
    return survey->trees.bytes + survey->words_read.arena.bytes;
}

void sb_survey_end(sb_survey *survey) {
    free(survey->checkpoint);
    survey->checkpoint = NULL;
    sb_arena_free(&survey->trees);
    sb_arena_free(&survey->words_read.arena);
}
