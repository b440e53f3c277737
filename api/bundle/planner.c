/* Each stage does one piece of its work at `planner->at`, which is 0 when the stage begins. */
#include "api/bundle/planner.h"

#include "api/formats/format.h"
#include "api/formats/safetensors.h"
#include "core/plan/cost.h"

#include <stdlib.h>

static sb_outcome next_if(bool succeeded, sb_planner *planner) {
    planner->at++;
    return succeeded ? SB_UNFINISHED : SB_FAILED;
}

static sb_outcome finished_if(bool succeeded) {
    return succeeded ? SB_FINISHED : SB_FAILED;
}

static sb_outcome read_rules(sb_planner *planner, sb_error *error) {
    sb_bundle *bundle = &planner->index->bundle;
    return planner->at < sb_json_item_count(bundle->rule_list)
               ? next_if(sb_bundle_read_rule(bundle, error), planner)
               : finished_if(sb_survey_begin(&planner->survey, planner->index,
                                             planner->request_bytes, error));
}

static sb_outcome survey_entries(sb_planner *planner, sb_error *error) {
    sb_outcome outcome = sb_survey_advance(&planner->survey, error);
    if (outcome == SB_FINISHED) {
        sb_survey_end(&planner->survey);
    }
    return outcome;
}

static bool begin_sort(sb_planner *planner, const void **items, size_t count,
                       sb_comparison *compare, sb_error *error) {
    planner->sort =
        (sb_sort){items, sb_take(count * sizeof *items, error), count, .compare = compare};
    return items && planner->sort.spare;
}

static sb_outcome sort(sb_planner *planner, sb_error *error) {
    (void)error;
    return sb_sort_advance(&planner->sort) ? SB_FINISHED : SB_UNFINISHED;
}

static int compare_keys(const void *left, const void *right) {
    return strcmp(sb_json_string(left), sb_json_string(right));
}

/* They are sorted, so that the request's order changes neither the file nor its ETag. */
static sb_outcome list_metadata_keys(sb_planner *planner, sb_error *error) {
    const sb_json *metadata = planner->survey.metadata;
    size_t count = sb_json_member_count(metadata), at = planner->at;
    if (!at &&
        !begin_sort(planner, sb_take(count * sizeof(void *), error), count, compare_keys, error)) {
        return SB_FAILED;
    }
    if (at < count && sb_json_quoted(sb_json_value_at(metadata, at))) {
        planner->sort.items[at] = &metadata->items[2 * at];
        return next_if(true, planner);
    }
    return finished_if(
        !metadata || (sb_json_is(metadata, SB_JSON_OBJECT) && at == count) ||
        sb_fail_value(error, "tensors." SB_SAFETENSORS_METADATA, "an object of strings", metadata));
}

static sb_outcome write_metadata(sb_planner *planner, sb_error *error) {
    sb_text *text = &planner->index->metadata;
    if (!planner->survey.metadata) {
        return SB_FINISHED;
    }
    sb_text_add(text, planner->at ? "" : "\"" SB_SAFETENSORS_METADATA "\":{");
    if (planner->at == planner->sort.count) {
        sb_text_add(text, "}");
        planner->index->body.metadata = text->data;
        return finished_if(!text->failed || sb_fail_no_memory(error));
    }
    const sb_json *key = planner->sort.items[planner->at];
    sb_text_add(text, planner->at ? "," : "");
    sb_text_add_json_string(text, key[0].string);
    sb_text_add(text, ":");
    sb_text_add_json_string(text, key[1].string);
    return next_if(true, planner);
}

/* Widest first keeps every tensor aligned without gaps. */
static int compare_in_file(const void *left, const void *right) {
    const sb_entry *a = left, *b = right;
    int wider = b->form->dtype->bits - a->form->dtype->bits;
    return wider ? wider : strcmp(a->name, b->name);
}

/* Draws keep the program's order, in which they are made in one pass. */
static sb_outcome list_entries(sb_planner *planner, sb_error *error) {
    sb_index *index = planner->index;
    sb_segments *body = &index->body;
    body->header_count = body->part_count + 2;
    body->segment_count = body->header_count + index->placed_count;
    body->ends = index->ends = sb_take(body->segment_count * sizeof *index->ends, error);
    return finished_if(index->ends && begin_sort(planner, (const void **)index->placed,
                                                 index->bundle.is_program ? 0 : index->placed_count,
                                                 compare_in_file, error));
}

static sb_outcome lay_out_data(sb_planner *planner, sb_error *error) {
    (void)error;
    sb_index *index = planner->index;
    index->placed = (const sb_entry **)planner->sort.items;
    uint64_t *end = index->ends + index->body.header_count - 1 + planner->at;
    const sb_form *form = planner->at ? index->placed[planner->at - 1]->form : NULL;
    *end = !planner->at ? 0 : end[-1] + (form ? form->size : 0);
    return planner->at == index->placed_count ? SB_FINISHED : next_if(true, planner);
}

/* Leaves a part's piece of the header in `scratch`. */
static bool describe(sb_planner *planner, size_t part, sb_error *error) {
    planner->scratch.size = 0;
    sb_index_describe(planner->index, part, &planner->scratch);
    return !planner->scratch.failed || sb_fail_no_memory(error);
}

static sb_outcome measure_header(sb_planner *planner, sb_error *error) {
    sb_index *index = planner->index;
    size_t at = planner->at;
    if (!at) {
        sb_safetensors_begin(index->body.metadata, &index->opening);
        index->ends[0] = index->opening.size;
    }
    if (at < index->body.part_count) {
        bool described = describe(planner, at, error);
        index->ends[at + 1] = index->ends[at] + planner->scratch.size;
        return next_if(described, planner);
    }
    sb_safetensors_finish_pieces(&index->opening, index->ends[at], &index->closing);
    uint64_t size = index->ends[at] + index->closing.size;
    for (size_t i = at + 1; i < index->body.segment_count; i++) {
        index->ends[i] += size;
    }
    if (index->body.format == &sb_format_safetensors && !planner->by_parts &&
        !sb_safetensors_check_size(size, error)) {
        return SB_FAILED;
    }
    return finished_if((!index->opening.failed && !index->closing.failed) ||
                       sb_fail_no_memory(error));
}

static sb_outcome check_limits(sb_planner *planner, sb_error *error) {
    const sb_limits *limits = planner->limits;
    const sb_index *index = planner->index;
    const sb_bundle_cost *cost = &planner->survey.cost;
    const char *field = index->bundle.is_program ? "draws" : "tensors";
    error->status = SB_OK;
    bool fits =
        sb_check_limit(limits, &limits->response_bytes,
                       index->ends[index->body.header_count - 1] + cost->data_bytes, field, error);
    fits &=
        sb_check_limit(limits, &limits->permutation_elements, cost->held_elements, field, error);
    fits &= sb_check_limit(limits, &limits->replay_draws,
                           (sb_uint128)SB_MIN(cost->replay_work, 0x1p126), field, error);
    fits &= sb_check_memory(limits, sb_planner_memory(planner), field, error);
    return finished_if(fits);
}

static void hash_text(sb_planner *planner, const sb_text *text) {
    sha256_update(&planner->hash, text->size, (const uint8_t *)text->data);
}

static sb_outcome hash_header(sb_planner *planner, sb_error *error) {
    const sb_index *index = planner->index;
    if (!planner->at) {
        sha256_init(&planner->hash);
        hash_text(planner, &index->opening);
    }
    if (planner->at == index->body.part_count) {
        hash_text(planner, &index->closing);
        return SB_FINISHED;
    }
    bool described = describe(planner, planner->at, error);
    hash_text(planner, &planner->scratch);
    return next_if(described, planner);
}

static bool hash_entry(sb_planner *planner, sb_error *error) {
    const sb_index *index = planner->index;
    sb_tensor tensor;
    if (!sb_index_plan(index, planner->at, NULL, &tensor, error)) {
        return false;
    }
    if (index->bundle.is_program) {
        /* No identity starts with the first, so a program's ETag is never that of plain tensors. */
        const uint64_t marks[] = {UINT64_MAX, index->placed[planner->at]->name != NULL,
                                  tensor.plan->draw.repeat};
        sha256_update(&planner->hash, sizeof marks, (const uint8_t *)marks);
    }
    sb_identity_begin(&tensor, &planner->hash, &planner->scratch);
    sb_identity_add_x(&tensor, 0, tensor.plan->draw.x_count, &planner->hash);
    sb_tensor_free(&tensor);
    return !planner->scratch.failed || sb_fail_no_memory(error);
}

static sb_outcome hash_entries(sb_planner *planner, sb_error *error) {
    if (planner->at == planner->index->placed_count) {
        planner->etag = sb_identity_finish(&planner->hash);
        return SB_FINISHED;
    }
    sb_arena passing = {0}, *lasting = sb_arena_enter(&passing);
    bool hashed = hash_entry(planner, error);
    sb_arena_enter(lasting);
    lasting->failed |= !sb_arena_free(&passing);
    return next_if(hashed, planner);
}

sb_outcome sb_planner_advance(sb_planner *planner, sb_error *error) {
    static sb_outcome (*const stages[])(sb_planner *, sb_error *) = {
        read_rules, survey_entries, list_metadata_keys, sort,         write_metadata, list_entries,
        sort,       lay_out_data,   measure_header,     check_limits, hash_header,    hash_entries};
    sb_outcome outcome = stages[planner->stage](planner, error);
    if (outcome != SB_FINISHED) {
        return outcome;
    }
    planner->at = 0;
    return ++planner->stage == SB_COUNT_OF(stages) ? SB_FINISHED : SB_UNFINISHED;
}

uint64_t sb_planner_memory(const sb_planner *planner) {
    const sb_index *index = planner->index;
    return sb_arena_entered()->bytes + index->metadata.capacity + index->opening.capacity +
           planner->scratch.capacity + planner->survey.cost.reading_memory +
           sb_survey_memory(&planner->survey);
}

bool sb_planner_check_range(const sb_planner *planner, uint64_t offset, sb_error *error) {
    const sb_index *index = planner->index;
    const sb_segments *body = &index->body;
    size_t at = sb_segment_at(body, offset);
    if (at < body->header_count) {
        return true;
    }
    size_t place = at - body->header_count;
    sb_tensor tensor;
    if (!sb_index_plan(index, place, NULL, &tensor, error)) {
        return false;
    }
    uint64_t first = sb_element_at_byte(&tensor, offset - body->ends[at - 1]);
    double work =
        sb_replay_work(tensor.plan, first) + (body->chained ? (double)index->positions[place] : 0);
    sb_tensor_free(&tensor);
    const sb_limits *limits = planner->limits;
    return sb_check_limit(limits, &limits->replay_draws, (sb_uint128)SB_MIN(work, 0x1p126), "Range",
                          error);
}

void sb_planner_release(sb_planner *planner) {
    sb_survey_end(&planner->survey);
    free(planner->scratch.data);
}
