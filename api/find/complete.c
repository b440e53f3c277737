#include "api/find/complete.h"

#include "core/base/shape.h"

/* A longer tensor is drawn in pieces on a card. */
#define LONGEST_STREAM ((uint64_t)1 << 28)
#define MOST_ROWS (1 << 16)
/* Trying a size takes as long as making this many elements. */
#define SIZE_WORK 3

typedef struct {
    sb_search *search;
    sb_guess guess;
    uint64_t place;
    sb_shape shape;
    sb_trial stream;
    sb_guess *found;
} completion;

static bool gives_all(const completion *work, sb_guess *guess) {
    const sb_clue *clue = work->search->clue;
    guess->columns = clue->is_corner ? clue->head : 0;
    sb_trial trial;
    if (!sb_trial_open(work->search, guess, &trial)) {
        return false;
    }
    uint64_t index = 0;
    while (index < clue->count &&
           sb_seen_fits(sb_clue_at(clue, index),
                        sb_trial_at(&trial, clue->is_corner
                                                ? index
                                                : sb_clue_place(clue, index, &work->shape)))) {
        index++;
    }
    sb_trial_close(&trial);
    if (index == clue->count) {
        *work->found = *guess;
    }
    return index == clue->count;
}

static bool try_as_whole_draw(const completion *work) {
    sb_guess guess = work->guess;
    bool is_sized = sb_guess_is(&guess, SB_SIZED);
    if ((is_sized &&
         (work->place || sb_shape_count(&guess.shape) != sb_shape_count(&work->shape))) ||
        (guess.source->op == SB_OP_PERMUTATION && work->shape.rank != 1) ||
        (work->place && (guess.source->variants != SB_VARY_PHASES ||
                         !sb_guess_advance(work->search, &guess, work->place)))) {
        return false;
    }
    guess.shape = work->shape;
    return gives_all(work, &guess);
}

/* Of whole rows where the place allows that, and otherwise flat. */
static bool try_as_slice(const completion *work) {
    sb_guess guess = work->guess;
    uint64_t count = sb_shape_count(&work->shape), size = sb_shape_count(&guess.shape);
    uint64_t row = work->shape.rank ? count / (uint64_t)work->shape.dims[0] : 1;
    bool is_sized = sb_guess_is(&guess, SB_SIZED);
    if (row > 1 && work->place % row == 0 && !(is_sized && size % row) &&
        guess.source->op != SB_OP_PERMUTATION) {
        guess.shape = work->shape;
    } else if (work->search->clue->is_corner) {
        return false;
    } else {
        row = 1;
    }
    guess.first_row = work->place / row;
    guess.rows = count / row;
    uint64_t rows = is_sized ? size / row : guess.first_row + guess.rows;
    while (sb_guess_is(&guess, SB_IN_BLOCKS) && rows * row % SB_FIND_BLOCK) {
        rows++;
    }
    guess.shape.dims[0] = (int64_t)rows;
    return (rows != guess.rows || guess.shape.rank != work->shape.rank) && gives_all(work, &guess);
}

/* Whether the stream has the values that this axis's size decides the place of. It lacks a last
 * block that is drawn anew, so a size that shows nothing else is taken only if small or round. */
static bool size_fits(completion *work, int axis, uint64_t stride, bool is_last) {
    const sb_clue *clue = work->search->clue;
    uint64_t size = (uint64_t)work->shape.dims[axis], inner = 1, end = UINT64_MAX;
    for (int later = axis + 1; later < clue->shown.rank; later++) {
        inner *= (uint64_t)clue->shown.dims[later];
    }
    if (is_last && sb_guess_is(&work->guess, SB_IN_BLOCKS)) {
        uint64_t count = sb_shape_count(&work->shape);
        end = count % SB_FIND_BLOCK ? count - SB_MIN(count, SB_FIND_BLOCK) : end;
    }
    work->search->work += SIZE_WORK;
    bool sees_next_row = axis && clue->shown.dims[axis - 1] > 1 && clue->lead[axis - 1] != 1;
    uint64_t first = inner * (uint64_t)clue->lead[axis];
    uint64_t last = inner * (uint64_t)clue->shown.dims[axis] * (sees_next_row ? 2 : 1);
    for (uint64_t index = first; index < last; index++) {
        uint64_t place = sb_clue_place(clue, index, &work->shape);
        if (place >= end) {
            return index > first || size <= 2048 || (size % 100 == 0 && size * stride <= 100000);
        }
        if (!sb_seen_fits(sb_clue_at(clue, index),
                          sb_trial_at(&work->stream, work->place + place))) {
            return false;
        }
    }
    return true;
}

/* Finds the sizes that "..." hides on this axis and those before it. */
static bool find_sizes(completion *work, int axis, uint64_t stride) {
    const sb_clue *clue = work->search->clue;
    if (axis < 0) {
        return try_as_whole_draw(work) || try_as_slice(work);
    }
    int64_t *size = &work->shape.dims[axis];
    if (clue->shape.dims[axis] != SB_UNKNOWN_DIM) {
        return find_sizes(work, axis - 1, stride * (uint64_t)*size);
    }
    bool is_last = true;
    for (int earlier = 0; earlier < axis; earlier++) {
        is_last &= clue->shape.dims[earlier] != SB_UNKNOWN_DIM;
    }
    uint64_t most =
        SB_MIN(work->stream.plan->count / stride, stride > 1 ? MOST_ROWS : SB_FIND_LONGEST_AXIS);
    for (*size = clue->shown.dims[axis] + 1;
         (uint64_t)*size <= most && sb_search_goes_on(work->search); ++*size) {
        if (size_fits(work, axis, stride, is_last) &&
            find_sizes(work, axis - 1, stride * (uint64_t)*size)) {
            return true;
        }
    }
    *size = SB_UNKNOWN_DIM;
    return false;
}

static bool complete_on_card(completion *work) {
    work->shape = work->search->clue->shape;
    if (sb_shape_is_known(&work->shape)) {
        return find_sizes(work, -1, 1);
    }
    sb_guess stream = work->guess;
    if (!sb_guess_is(&stream, SB_SIZED)) {
        bool needs_card = sb_guess_is(&stream, SB_BY_CARD) && !stream.card;
        stream.shape = sb_flat_shape(needs_card ? SB_FIND_ANY_CARD : LONGEST_STREAM);
    }
    if (!sb_trial_open(work->search, &stream, &work->stream)) {
        return false;
    }
    const sb_clue *clue = work->search->clue;
    bool is_found = true;
    for (uint64_t i = 0; i < clue->head && is_found; i++) {
        is_found = sb_seen_fits(sb_clue_at(clue, i), sb_trial_at(&work->stream, work->place + i));
    }
    is_found = is_found && find_sizes(work, work->shape.rank - 1, 1);
    sb_trial_close(&work->stream);
    return is_found;
}

bool sb_complete(sb_search *search, sb_guess *guess, uint64_t place) {
    /* One card for each number of threads. */
    static const char *const cards[] = {
        "A100", "H100 SXM", "RTX 4090", "RTX 3090",  "T4",       "V100", "A10G",
        "L4",   "L40S",     "RTX 3060", "H100 PCIe", "RTX 5090", "B200",
    };
    completion work = {search, *guess, place, .found = guess};
    const sb_shape *shape = &search->clue->shape;
    bool card_counts =
        sb_guess_is(guess, SB_BY_CARD) &&
        (!sb_shape_is_known(shape) || place + sb_shape_count(shape) > SB_FIND_ANY_CARD);
    for (size_t i = 0; !complete_on_card(&work); i++) {
        if (!card_counts || i == SB_COUNT_OF(cards) || !sb_search_goes_on(search)) {
            return false;
        }
        work.guess.card = cards[i];
    }
    return true;
}

bool sb_complete_with_spare(sb_search *search, sb_guess *guess, uint64_t place) {
    sb_guess later = *guess;
    if (!sb_guess_advance(search, &later, place) || later.has_spare) {
        return false;
    }
    sb_seen first = sb_clue_at(search->clue, 0);
    for (uint64_t back = 1; back <= SB_MIN(later.offset, SB_FIND_SPARE_REACH); back++) {
        sb_guess pair = later;
        pair.offset -= back;
        if (!sb_search_goes_on(search) || !sb_guess_advance(search, &pair, 1)) {
            return false;
        }
        double value = sb_dtype_round(later.cast ? later.cast : later.dtype, pair.spare);
        sb_guess whole = later;
        whole.has_spare = true;
        whole.spare = pair.spare;
        if (sb_seen_fits(first, value) && sb_complete(search, &whole, 0)) {
            *guess = whole;
            return true;
        }
    }
    return false;
}
