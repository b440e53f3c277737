#include "api/bundle/doubts.h"

#include "api/sha256.h"

#include <string.h>

typedef struct {
    uint8_t digest[16];
    const char *name;
} seen_draw;

static int compare_digests(const void *left, const void *right) {
    return memcmp(left, right, sizeof((seen_draw){0}).digest);
}

static void add_numbers(struct sha256_ctx *hash, uint64_t a, uint64_t b, uint64_t c) {
    const uint64_t numbers[] = {a, b, c};
    sha256_update(hash, sizeof numbers, (const uint8_t *)numbers);
}

/* The op, and where in which generator's stream it starts. Shapes and attributes are left out: a
 * shorter tensor would still be the start of a longer one, and another std only scales it. */
static void digest_draw(const sb_plan *plan, uint8_t digest[SHA256_DIGEST_SIZE]) {
    const sb_draw *draw = &plan->draw;
    struct sha256_ctx hash;
    sha256_init(&hash);
    add_numbers(&hash, (uintptr_t)plan->engine, draw->op->id, plan->offset);
    add_numbers(&hash, draw->seed, draw->seed2, draw->full_seed.count);
    for (size_t i = 0; i < draw->full_seed.count; i++) {
        const sb_wide_integer *entry = &draw->full_seed.entries[i];
        sha256_update(&hash, sizeof entry->words, (const uint8_t *)entry->words);
    }
    for (size_t i = 0; i < draw->key_path_count; i++) {
        add_numbers(&hash, draw->key_path[i].kind, draw->key_path[i].index,
                    draw->key_path[i].parts);
    }
    for (size_t i = 0; i < plan->after_count; i++) {
        sb_draw earlier = sb_draw_unpack(plan->after[i]);
        add_numbers(&hash, (uintptr_t)earlier.sampler, earlier.count, earlier.repeat);
    }
    for (int axis = 0; axis < plan->rank; axis++) {
        if (plan->axes[axis].start) {
            add_numbers(&hash, UINT64_MAX, (uint64_t)axis, (uint64_t)plan->axes[axis].start);
        }
    }
    sb_sha256_finish(&hash, digest);
}

static bool look_for_same_draw(sb_bundle_doubts *doubts, const char *name, const sb_plan *plan,
                               sb_warnings *warnings) {
    seen_draw *draw = sb_arena_take_from(&doubts->arena, sizeof *draw);
    if (!draw) {
        return false;
    }
    uint8_t digest[SHA256_DIGEST_SIZE];
    digest_draw(plan, digest);
    memcpy(draw->digest, digest, sizeof draw->digest);
    draw->name = name;
    const seen_draw *first = sb_tree_add(&doubts->draws, draw, compare_digests, &doubts->arena);
    doubts->found_same_draw = first && first != draw;
    if (doubts->found_same_draw) {
        sb_warn(
            warnings,
            "tensors \"%.50s\" and \"%.50s\" are the same draw, since engine %s does not derive "
            "a stream from the name; give each its own seed%s",
            first->name, name, plan->engine->name,
            plan->engine->takes_after ? ", or list them in draws" : "");
    }
    return first != NULL;
}

bool sb_doubt_entry(sb_bundle_doubts *doubts, const sb_entry *entry, const sb_plan *plan,
                    sb_field_set own, sb_field_set overridden, bool is_program,
                    sb_warnings *warnings) {
    doubts->dtype_reached |= !(overridden & SB_FIELD_BIT(DTYPE));
    doubts->cast_reached |= entry->takes_cast;
    sb_op_id op = plan->draw.op->id;
    /* One that gives its own offset says where it stands, as tied weights in a recording do. */
    bool may_be_same = !is_program && plan->engine != &sb_engine_philox && plan->count &&
                       op != SB_OP_CONSTANT && op != SB_OP_IOTA && !(own & SB_FIELD_BIT(OFFSET));
    return !may_be_same || doubts->found_same_draw ||
           look_for_same_draw(doubts, entry->name, plan, warnings);
}

static void doubt_rule(const sb_bundle *bundle, size_t index, sb_warnings *warnings) {
    const sb_json *object = bundle->rules[index].object, *match = sb_json_get(object, "match");
    sb_warn(warnings, "rules[%zu] (%s) matches no tensor%s, so it does nothing", index,
            sb_json_text(match ? match : object).text,
            index ? " that an earlier rule has not taken" : "");
}

void sb_doubt_bundle(const sb_bundle_doubts *doubts, const sb_bundle *bundle, size_t part_count,
                     sb_warnings *warnings) {
    if (part_count && bundle->top.spec.dtype && !doubts->dtype_reached) {
        sb_warn(warnings,
                "every tensor overrides the bundle's dtype, %.40s, so it does nothing; to convert "
                "the float tensors, give it as cast",
                bundle->top.spec.dtype);
    }
    if (part_count && bundle->cast && !doubts->cast_reached) {
        sb_warn(warnings,
                "the bundle's cast, %.40s, does nothing: it applies to the float tensors that have "
                "no cast of their own, and there are none",
                bundle->cast);
    }
    if (!part_count && sb_json_item_count(bundle->entries)) {
        sb_warn(warnings, "no entry of draws has a name, so the file holds no tensor");
    }
    for (size_t i = 0, told = 0; i < bundle->rule_count && told <= SB_MAX_WARNINGS; i++) {
        if (!bundle->rules[i].was_taken) {
            doubt_rule(bundle, i, warnings);
            told++;
        }
    }
}
