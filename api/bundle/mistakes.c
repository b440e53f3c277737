#include "api/bundle/mistakes.h"

#include "api/base/sha256.h"

#include <string.h>

#define SEEDING                                                                                    \
    (SB_FIELD_BIT(SEED) | SB_FIELD_BIT(SEED2) | SB_FIELD_BIT(KEY_PATH) | SB_FIELD_BIT(OFFSET))

/* Slices that interleave, as columns do, are compared pair by pair. */
#define MOST_INTERLEAVED 1024

/* It keeps element i of a draw if (i / stride) mod size lies in [start, end). */
typedef struct {
    uint64_t stride, size, start, end;
} cut;

/* The elements of its draw that a tensor keeps. */
typedef struct region {
    const struct region *earlier; /* from the same start */
    const char *name;
    uint64_t first, last;
    bool is_wide; /* its elements take more words than others, so their places do not compare */
    int cut_count;
    cut cuts[];
} region;

typedef struct {
    uint8_t digest[16];
    const region *latest;
    uint64_t first, last; /* over all its regions */
} start;

static int compare_starts(const void *left, const void *right) {
    return memcmp(left, right, sizeof((start){0}).digest);
}

static void add_numbers(sb_sha256 *hash, uint64_t a, uint64_t b, uint64_t c) {
    const uint64_t numbers[] = {a, b, c};
    sb_sha256_add(hash, numbers, sizeof numbers);
}

/* Where in which generator's stream a draw starts. Its op, shape and attributes are left out, since
 * they only make other values of the same words. */
static start start_of(const sb_plan *plan) {
    const sb_draw *draw = &plan->draw;
    sb_sha256 hash;
    sb_sha256_begin(&hash);
    /* Engines that seed one generator alike, as PyTorch's releases do, read the same words. */
    const sb_engine *engine = plan->engine;
    add_numbers(&hash,
                engine->seed_generator ? (uintptr_t)engine->seed_generator : (uintptr_t)engine,
                plan->offset, draw->key_path_count);
    add_numbers(&hash, draw->seed, draw->seed2, draw->full_seed.count);
    for (size_t i = 0; i < draw->full_seed.count; i++) {
        const sb_wide_integer *entry = &draw->full_seed.entries[i];
        sb_sha256_add(&hash, entry->words, sizeof entry->words);
    }
    for (size_t i = 0; i < draw->key_path_count; i++) {
        add_numbers(&hash, draw->key_path[i].kind, draw->key_path[i].index,
                    draw->key_path[i].parts);
    }
    for (size_t i = 0; i < plan->after_count; i++) {
        const sb_draw *earlier = &plan->after[i];
        add_numbers(&hash, (uintptr_t)earlier->sampler, earlier->count, earlier->repeat);
    }
    uint8_t digest[SB_SHA256_BYTES];
    sb_sha256_finish(&hash, digest);
    start found = {.first = UINT64_MAX};
    memcpy(found.digest, digest, sizeof found.digest);
    return found;
}

static region *region_of(const char *name, const sb_plan *plan, sb_arena *arena) {
    sb_axis drawn[SB_MAX_RANK] = {0};
    size_t cut_count = 0;
    for (int axis = 0; axis < plan->rank; axis++) {
        drawn[plan->order[axis]] = plan->axes[axis];
        cut_count += plan->axes[axis].length < plan->axes[axis].size;
    }
    region *kept = sb_arena_take(arena, sizeof *kept + cut_count * sizeof(cut));
    if (!kept) {
        return NULL;
    }
    *kept = (region){.name = name, .is_wide = plan->draw.dtype->bits > 32};
    uint64_t stride = 1;
    for (int axis = plan->rank - 1; axis >= 0; axis--) {
        cut along = {stride, (uint64_t)drawn[axis].size, (uint64_t)drawn[axis].start,
                     (uint64_t)(drawn[axis].start + drawn[axis].length)};
        kept->first += along.start * stride;
        kept->last += (along.end - 1) * stride;
        if (along.end - along.start < along.size) {
            kept->cuts[kept->cut_count++] = along;
        }
        stride *= along.size;
    }
    return kept;
}

static bool are_disjoint(const region *a, const region *b) {
    if (a->is_wide != b->is_wide) {
        return false;
    }
    /* Both lists are in the order of their strides. */
    for (const cut *x = a->cuts, *y = b->cuts;
         x < a->cuts + a->cut_count && y < b->cuts + b->cut_count;) {
        if (x->stride == y->stride && x->size == y->size &&
            (x->end <= y->start || y->end <= x->start)) {
            return true;
        }
        x->stride < y->stride ? x++ : y++;
    }
    return a->last < b->first || b->last < a->first;
}

static bool check_disjoint(const start *from, const region *added, const sb_engine *engine,
                           sb_error *error) {
    if (from->latest && from->latest->is_wide == added->is_wide &&
        (added->last < from->first || from->last < added->first)) {
        return true;
    }
    size_t compared = 0;
    for (const region *other = from->latest; other; other = other->earlier) {
        if (++compared >= MOST_INTERLEAVED) {
            return sb_fail(error, "slice",
                           "over %d slices of one draw interleave, which is too many to check for "
                           "overlap; give each tensor the seed as its own",
                           MOST_INTERLEAVED);
        }
        if (!are_disjoint(other, added)) {
            return sb_fail(error, NULL,
                           "tensors \"%.50s\" and \"%.50s\" would be the same noise, since engine "
                           "%s derives no stream from a name; give each its own seed%s. If that is "
                           "meant, repeat the seed in each",
                           other->name, added->name, engine->name,
                           engine->takes_after ? ", or list them in draws" : "");
        }
    }
    return true;
}

bool sb_check_words_are_new(sb_tree *starts, const char *name, const sb_plan *plan,
                            sb_field_set own, sb_arena *arena, sb_error *error) {
    if (sb_has_own_stream(plan->engine) || (own & SEEDING) || !plan->count) {
        return true;
    }
    start wanted = start_of(plan);
    start *from = (start *)sb_tree_find(starts, &wanted, compare_starts);
    if (!from && (from = sb_arena_take(arena, sizeof *from))) {
        *from = wanted;
        from = (start *)sb_tree_add(starts, from, compare_starts, arena);
    }
    region *added = from ? region_of(name, plan, arena) : NULL;
    if (!added) {
        return sb_fail_no_memory(error);
    }
    if (!check_disjoint(from, added, plan->engine, error)) {
        return false;
    }
    added->earlier = from->latest;
    from->latest = added;
    from->first = SB_MIN(from->first, added->first);
    from->last = SB_MAX(from->last, added->last);
    return true;
}

static bool fail_rule(const sb_bundle *bundle, size_t index, sb_error *error) {
    const sb_json *object = bundle->rules[index].object, *match = sb_json_get(object, "match");
    sb_fail(error, NULL, "the rule %s fits no tensor%s; correct it, or give it \"optional\": true",
            sb_json_text(match ? match : object).text,
            match ? " (a glob must match the whole name)" : "");
    return sb_fail_within(error, "rules[%zu]", index);
}

bool sb_check_all_is_used(const sb_bundle *bundle, sb_field_set inherited, size_t part_count,
                          sb_error *error) {
    if (!part_count && bundle->is_program && bundle->entry_count) {
        return sb_fail(error, "draws",
                       "no entry of draws has a name, so the file would hold no tensor; give a "
                       "\"name\" to each that it should hold");
    }
    for (size_t i = 0; i < bundle->rule_count; i++) {
        if (bundle->rules[i].needs_tensor) {
            return fail_rule(bundle, i, error);
        }
    }
    if (part_count && bundle->top.spec.dtype && !(inherited & SB_FIELD_BIT(DTYPE))) {
        return sb_fail(error, "dtype",
                       "every tensor overrides the bundle's dtype, %.40s; to convert the float "
                       "tensors, give it as cast, and otherwise delete it",
                       bundle->top.spec.dtype);
    }
    return !part_count || !bundle->cast || (inherited & SB_FIELD_BIT(CAST)) ||
           sb_fail(error, "cast",
                   "the bundle's cast, %.40s, applies to the float tensors that have no cast of "
                   "their own, and there are none; give it in a rule, or delete it",
                   bundle->cast);
}
