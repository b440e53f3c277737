/* The values that `find` is given: printed ones, each good to its last digit, or a file's. */
#ifndef SB_API_FIND_CLUE_H
#define SB_API_FIND_CLUE_H

#include "api/formats/stored.h"

#define SB_FIND_GIVE_PARTS "give torch.view_as_real(x), or x.real if the parts were drawn apart"

typedef struct {
    double value, slack;
} sb_seen;

typedef struct {
    const sb_seen *printed; /* in C order; or else the tensor */
    sb_stored_tensor stored;
    uint64_t count;
    uint64_t head; /* the values that come before the first "..." */

    sb_shape shown;             /* the items that each axis shows */
    int64_t lead[SB_MAX_RANK];  /* how many of them come before its "...", or 0 if it has none */
    sb_shape shape;             /* a size that "..." hides may be unknown */
    const sb_dtype *dtype;      /* NULL if it is unknown */
    const char *likely_engines; /* how their names begin, or NULL */
    bool is_integer;
    bool is_corner; /* its rows are only the starts of longer ones, as in x[:2, :3] */
} sb_clue;

/* `dtype` is what the caller says, and may be NULL. So may `name`, for a file's only tensor. The
 * clue borrows the bytes. */
bool sb_clue_read(const sb_context *context, const char *bytes, size_t size, const sb_dtype *dtype,
                  const char *name, sb_clue *clue, sb_error *error);

/* The same values as a corner of a larger tensor. Returns false if they cannot be one. */
bool sb_clue_as_corner(const sb_clue *clue, sb_clue *corner);

sb_seen sb_clue_at(const sb_clue *clue, uint64_t index);

/* Where a shown value lies in a tensor of this shape. */
uint64_t sb_clue_place(const sb_clue *clue, uint64_t index, const sb_shape *shape);

static inline bool sb_seen_fits(sb_seen seen, double value) {
    return value >= seen.value - seen.slack && value <= seen.value + seen.slack;
}

#endif
