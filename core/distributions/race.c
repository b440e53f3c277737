#include "core/distributions/race.h"

#define LONGEST_ROW (1 << 24)
/* A row is ranked in one step, which cannot be cancelled. */
#define LONGEST_RANKED_ROW (1 << 20)
#define WORK_PER_WEIGHT 16
#define WORK_PER_RANKED_WEIGHT 64

bool sb_multinomial_check_rows(const sb_draw *draw, sb_error *error) {
    return draw->row_length <= LONGEST_ROW ||
           sb_fail(error, "x", "PyTorch takes at most %d weights in a row; got %s", LONGEST_ROW,
                   sb_integer_text(draw->row_length).text);
}

uint64_t sb_multinomial_indices_bytes(const sb_draw *draw) {
    return (draw->count + 1) / 2 * 2 * sizeof(uint32_t);
}

static uint64_t work_per_weight(const sb_draw *draw) {
    return sb_draw_samples(draw) > 1 ? WORK_PER_RANKED_WEIGHT : WORK_PER_WEIGHT;
}

bool sb_race_prepare(sb_draw *draw, sb_error *error) {
    bool ranks = sb_draw_samples(draw) > 1;
    if (ranks && draw->row_length > LONGEST_RANKED_ROW) {
        return sb_fail(error, "x",
                       "several samples without replacement take at most %d weights in a row; got "
                       "%s",
                       LONGEST_RANKED_ROW, sb_integer_text(draw->row_length).text);
    }
    sb_draw_hold(draw, draw->count,
                 sb_multinomial_indices_bytes(draw) +
                     (ranks ? draw->row_length : 1) * sizeof(sb_ranked));
    draw->build_work = draw->x_count * work_per_weight(draw);
    return sb_multinomial_check_rows(draw, error);
}

/* For one sample only the leader is kept, and of equal ones the first stays, as in argmax. */
static void enter(const sb_draw *draw, sb_ranked *row, sb_ranked entry) {
    if (sb_draw_samples(draw) > 1) {
        row[entry.index] = entry;
    } else if (entry.index == 0 || sb_ranks_above(&entry, row)) {
        *row = entry;
    }
}

static void name_winners(const sb_draw *draw, sb_race_ranking *rank, sb_ranked *row,
                         uint32_t *winners) {
    if (sb_draw_samples(draw) > 1) {
        rank(row, draw->row_length, sb_draw_samples(draw));
    }
    for (size_t i = 0; i < sb_draw_samples(draw); i++) {
        winners[i] = row[i].index;
    }
}

bool sb_race_build(sb_walk *walk, sb_race_times *draw_times, sb_race_ranking *rank) {
    const sb_draw *draw = walk->draw;
    uint64_t *done = SB_VIEW(uint64_t, walk->local);
    uint64_t end = SB_MIN(draw->x_count, *done + SB_STEP_WORK / work_per_weight(draw));
    sb_ranked *row = (sb_ranked *)((char *)walk->scratch + sb_multinomial_indices_bytes(draw));
    while (*done < end) {
        double times[SB_TILE];
        size_t count = SB_MIN(end - *done, SB_TILE);
        draw_times(walk, *done, count, times);
        for (size_t i = 0; i < count; i++, ++*done) {
            double speed = sb_dtype_real(draw->x_dtype, draw->x, *done) / times[i];
            uint32_t column = (uint32_t)(*done % draw->row_length);
            enter(draw, row, (sb_ranked){sb_dtype_round(draw->x_dtype, speed), column});
            if (column == draw->row_length - 1) {
                uint64_t first = *done / draw->row_length * sb_draw_samples(draw);
                name_winners(draw, rank, row, (uint32_t *)walk->scratch + first);
            }
        }
    }
    return end == draw->x_count;
}
