#include "api/bundle/survey.h"

#include "api/bundle/mistakes.h"
#include "api/formats/gguf.h"
#include "api/tensor/cheap.h"
#include "api/tensor/ending.h"
#include "core/plan/cost.h"

#include <stdlib.h>

/* Planning a larger entry again for every read would slow the reading. */
#define LIGHT_VALUES 512
#define LIGHT_BYTES 8192

typedef struct {
    const sb_context *context;
    sb_index *index;
    sb_bundle_cost *cost;
    double passed_work, unfinished_work;
    sb_checkpoint *checkpoint; /* of a generator that moves by arithmetic */
    sb_tree names, starts;
    sb_field_set inherited; /* from the top level, by some entry */
} surveying;

static bool is_heavy(const sb_bundle *bundle, const sb_entry *entry) {
    size_t bytes = entry->name ? strlen(entry->name) : 0;
    size_t values = bundle->top_values + (entry->rule ? entry->rule->values : 0) +
                    sb_json_count(entry->object, &bytes);
    return values > LIGHT_VALUES || bytes > LIGHT_BYTES;
}

static bool plan_as_it_is(const surveying *survey, const sb_entry *entry, const sb_own_fields *own,
                          sb_decoded *decoded, sb_tensor *tensor, sb_arena *arena,
                          sb_error *error) {
    if (!sb_bundle_decode(&survey->index->bundle, entry, own, decoded, arena, error)) {
        return false;
    }
    decoded->spec.progress = survey->context->progress;
    decoded->spec.resume = survey->checkpoint;
    return sb_tensor_plan(decoded, tensor, error) && sb_plan_check_known(tensor->plan, error);
}

static bool plan_entry(const surveying *survey, sb_entry *entry, const sb_own_fields *own,
                       sb_decoded *decoded, sb_tensor *tensor, sb_arena *arena, sb_error *error) {
    if (!plan_as_it_is(survey, entry, own, decoded, tensor, arena, error)) {
        return false;
    }
    if (sb_has_own_stream(tensor->plan->engine) && decoded->spec.has_seed2 &&
        !(own->given & SB_FIELD_BIT(SEED2))) {
        return sb_fail(error, "seed2",
                       "a shared seed2 would give tensors the same values; under %s each takes "
                       "its own from its name",
                       tensor->plan->engine->name);
    }
    const sb_bundle *bundle = &survey->index->bundle;
    entry->takes_cast = bundle->cast && entry->name && !decoded->spec.cast &&
                        tensor->plan->dtype->kind == SB_KIND_FLOAT &&
                        !(bundle->is_for_gguf &&
                          sb_gguf_needs_float32(entry->name, sb_plan_shape(tensor->plan).rank));
    if (!entry->takes_cast) {
        return true;
    }
    sb_tensor_free(tensor);
    return plan_as_it_is(survey, entry, own, decoded, tensor, arena, error);
}

static const sb_form *form_of(const sb_part *part, sb_arena *arena, sb_error *error) {
    size_t rank = (size_t)part->shape.rank;
    sb_form *form = sb_take(sizeof *form + rank * sizeof *form->dims, arena, error);
    if (form) {
        *form = (sb_form){part->dtype, part->block, part->size, rank};
        memcpy(form->dims, part->shape.dims, rank * sizeof *form->dims);
    }
    return form;
}

static bool check_name_is_new(surveying *survey, const char *name, sb_error *error) {
    const char *first =
        sb_tree_add(&survey->names, name, sb_compare_strings, survey->context->arena);
    return first == name ||
           (first ? sb_fail(error, "name", "an earlier draw is called \"%.200s\" too", name)
                  : sb_fail_no_memory(error));
}

static bool add_part(surveying *survey, sb_entry *entry, const sb_tensor *tensor, sb_error *error) {
    sb_index *index = survey->index;
    sb_part part = sb_part_of(tensor);
    if (!sb_format_check(index->body.format, &part, error) ||
        (index->parts && !check_name_is_new(survey, entry->name, error))) {
        return false;
    }
    if (index->parts) {
        index->parts[index->body.part_count] = index->body.segment_count;
    }
    index->body.part_count++;
    survey->cost->data_bytes += part.size;
    entry->form = form_of(&part, survey->context->arena, error);
    return entry->form != NULL;
}

static void add_cost(sb_bundle_cost *cost, const sb_tensor *tensor) {
    const sb_plan *plan = tensor->plan;
    cost->held_elements = SB_MAX(cost->held_elements, sb_held_elements(plan));
    cost->reading_memory = SB_MAX(cost->reading_memory, sb_tensor_memory(tensor));
    cost->share_of_cheap += sb_share_of_cheap(plan, UINT64_MAX);
    cost->keeps_plans |= sb_plan_is_sequential(plan);
    for (size_t i = 0; i < sb_engine_count; i++) {
        cost->engines |= (uint64_t)(sb_engines[i] == plan->engine) << i;
    }
}

/* What a chain's draw leaves unread has to be passed over, but only if a tensor comes after it. */
static void add_replay(surveying *survey, const sb_entry *entry, const sb_plan *plan) {
    double reading = entry->name ? sb_replay_work(plan, 0) : 0;
    if (entry->name && plan->count) {
        survey->cost->replay_work += survey->unfinished_work + reading;
        survey->unfinished_work = 0;
    }
    if (survey->index->body.chained) {
        double passing = sb_finish_work(plan);
        bool is_read_whole = entry->name && plan->count && plan->count == plan->draw.count;
        survey->unfinished_work += is_read_whole ? 0 : SB_MAX(passing - reading, 0);
        survey->index->positions[survey->index->body.segment_count] =
            (uint64_t)SB_MIN(survey->passed_work, 0x1p63);
        survey->passed_work += passing;
    }
}

static bool move_generator(surveying *survey, const sb_entry *entry, const sb_plan *plan,
                           sb_error *error) {
    const sb_bundle *bundle = &survey->index->bundle;
    survey->index->positions[survey->index->body.segment_count] = plan->draw.offset;
    if (entry == bundle->entries + bundle->entry_count - 1) {
        return true;
    }
    error->status = SB_OK;
    sb_checkpoint *next =
        sb_check_can_finish(survey->context->limits, plan, plan->draw.count, error)
            ? sb_find_ending(plan, survey->context->progress, error)
            : NULL;
    free(survey->checkpoint);
    survey->checkpoint = next;
    return next != NULL;
}

static bool place(surveying *survey, sb_entry *entry, const sb_own_fields *own,
                  const sb_tensor *tensor, sb_error *error) {
    sb_index *index = survey->index;
    bool is_program = index->bundle.is_program;
    add_cost(survey->cost, tensor);
    add_replay(survey, entry, tensor->plan);
    if (is_program && !index->body.chained && !move_generator(survey, entry, tensor->plan, error)) {
        return false;
    }
    index->placed[index->body.segment_count++] = entry;
    survey->inherited |=
        ~(own->given | (entry->rule ? entry->rule->given : 0) | SB_FIELD_BIT(CAST)) |
        (entry->takes_cast ? SB_FIELD_BIT(CAST) : 0);
    return is_program || sb_check_words_are_new(&survey->starts, entry->name, tensor->plan,
                                                own->given, survey->context->arena, error);
}

static bool survey_entry(void *state, sb_entry *entry, const sb_own_fields *own, sb_arena *arena,
                         sb_error *error) {
    surveying *survey = state;
    const sb_index *index = survey->index;
    entry->follows = index->bundle.is_program && index->body.segment_count;
    survey->cost->keeps_plans |= is_heavy(&index->bundle, entry);
    sb_decoded decoded;
    sb_tensor tensor = {0};
    bool valid = (!entry->name || sb_check_name_length(entry->name, error)) &&
                 plan_entry(survey, entry, own, &decoded, &tensor, arena, error) &&
                 (!entry->name || add_part(survey, entry, &tensor, error)) &&
                 (!own->repeat || place(survey, entry, own, &tensor, error));
    sb_tensor_free(&tensor);
    return valid;
}

bool sb_survey(const sb_context *context, sb_index *index, sb_bundle_cost *cost, sb_error *error) {
    const sb_bundle *bundle = &index->bundle;
    size_t count = bundle->entry_count;
    index->placed = sb_take(count * sizeof(const sb_entry *), context->arena, error);
    if (bundle->is_program) {
        index->body.chained = !sb_engine_find(bundle->top.spec.engine, error)->advance;
        index->parts = sb_take(count * sizeof *index->parts, context->arena, error);
        index->positions = sb_take(count * sizeof *index->positions, context->arena, error);
    }
    *cost = (sb_bundle_cost){0};
    surveying survey = {.context = context, .index = index, .cost = cost};
    bool valid = index->placed && (!bundle->is_program || (index->parts && index->positions)) &&
                 sb_bundle_visit(context, bundle, survey_entry, &survey, error) &&
                 sb_check_all_is_used(bundle, survey.inherited, index->body.part_count, error);
    free(survey.checkpoint);
    return valid;
}
