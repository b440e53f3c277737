/* usage: tables words|releases
 * Holds every row of the engines' tables to a rule. Prints each row that it checked. */
#include "core/engines/words.h"
#include "core/fill/bytes.h"
#include "tests/kernels/variants.h"

#include <stdio.h>
#include <stdlib.h>

#define KEY_CHANGE 0x0123456789ABCDEF

static void require(bool holds, const char *fault, const sb_engine *engine, const char *name) {
    if (!holds) {
        fprintf(stderr, "%s %s: %s\n", engine->name, name, fault);
        exit(1);
    }
}

static const sb_word_source *original;

static void other_block(uint64_t key, uint64_t stream, uint64_t block, uint32_t words[4]) {
    original->block(key ^ KEY_CHANGE, stream, block, words);
}

static void other_blocks(uint64_t key, uint64_t stream, uint64_t base, const sb_quads *quads,
                         uint32_t *words) {
    original->blocks(key ^ KEY_CHANGE, stream, base, quads, words);
}

static char *bytes_of(const sb_plan *plan) {
    size_t size = sb_plan_bytes(plan);
    char *bytes = malloc(size + 1);
    sb_reader *reader = sb_reader_open(plan);
    require(bytes && reader, "out of memory", plan->engine, plan->draw.op->name);
    for (size_t done = 0; done < size;) {
        done += sb_read_bytes(plan, reader, done, size - done, bytes + done, 1);
    }
    sb_reader_close(reader);
    return bytes;
}

/* The other source changes the key, and the seed undoes that. Words got another way then differ. */
static void check_with_other_source(sb_plan *plan) {
    static const sb_word_source other = {other_block, other_blocks};
    sb_engine twin = *plan->engine;
    original = twin.words;
    twin.words = &other;
    char *expected = bytes_of(plan);
    plan->draw.engine = &twin;
    plan->draw.seed ^= KEY_CHANGE;
    char *got = bytes_of(plan);
    plan->draw.engine = plan->engine;
    require(!memcmp(expected, got, sb_plan_bytes(plan)), "takes words from another source", &twin,
            plan->draw.op->name);
    free(expected);
    free(got);
}

static void check_words_of_row(const sb_engine *engine, const sb_sampler *row) {
    static const sb_shape usual_shape = {1, {2501}};
    const char *op = sb_ops[row->op].name;
    bool covered = false;
    for (size_t i = 0; i < TYPE_COUNT; i++) {
        const sb_dtype type = type_at(i), *dtype = &type;
        for (const variant *tried = variants; tried->label; tried++) {
            if (!sb_dtype_in(dtype, row->dtypes) || (tried->op && strcmp(tried->op, op) != 0)) {
                continue;
            }
            sb_spec request = tried->request;
            request.engine = engine->name;
            request.op = op;
            request.dtype = dtype->name;
            request.shape = request.shape || request.x ? request.shape : &usual_shape;
            sb_error error;
            sb_plan *plan = sb_plan_infer(&request, &error);
            if (plan) {
                check_with_other_source(plan);
                covered = true;
            }
            sb_plan_free(plan);
        }
    }
    require(covered, "no variant covers it", engine, op);
    printf("%s %s\n", engine->name, op);
}

static void check_words(const sb_engine *engine) {
    for (size_t i = 0; sb_has_own_stream(engine) && i < engine->sampler_count; i++) {
        check_words_of_row(engine, &engine->samplers[i]);
    }
}

static bool overlap(sb_releases a, sb_releases b) {
    return sb_release_in(a.from, b) || sb_release_in(b.from, a);
}

static bool is_read_by_an_engine(const sb_sampler *table, const sb_sampler *row) {
    for (size_t i = 0; i < sb_engine_count; i++) {
        const sb_engine *engine = sb_engines[i];
        const sb_versions *named = engine->versions;
        if (engine->samplers == table &&
            (sb_release_in(engine->release, row->releases) ||
             (named && overlap((sb_releases){.from = named->first, .before = named->last + 1},
                               row->releases)))) {
            return true;
        }
    }
    return false;
}

static void check_releases_of_row(const sb_engine *engine, const sb_sampler *row) {
    const sb_op *op = &sb_ops[row->op];
    for (const sb_sampler *other = engine->samplers; other < row; other++) {
        require(other->op != row->op || !(other->dtypes & row->dtypes) ||
                    !overlap(other->releases, row->releases),
                "two rows overlap", engine, op->name);
    }
    require(is_read_by_an_engine(engine->samplers, row), "no engine reads it", engine, op->name);
    bool holds = sb_release_in(engine->release, row->releases);
    require(holds || engine->why_not[op->id] || sb_engine_dtypes(engine, engine->release, op),
            "other releases have it, and no reason is given", engine, op->name);
    for (const sb_dtype *dtype = sb_dtypes; dtype < sb_dtypes + SB_DTYPE_COUNT; dtype++) {
        bool is_found = sb_engine_sampler(engine, engine->release, op, dtype) == row;
        require(is_found == (holds && sb_dtype_in(dtype, row->dtypes)), "the wrong row is found",
                engine, op->name);
    }
    if (holds) {
        printf("%s %s\n", engine->name, op->name);
    }
}

static void check_releases(const sb_engine *engine) {
    for (size_t i = 0; i < engine->sampler_count; i++) {
        check_releases_of_row(engine, &engine->samplers[i]);
    }
    for (const sb_cast_rule *rule = engine->cast; rule; rule = rule->older) {
        require(rule->older ? rule->older->from < rule->from : !rule->from,
                "the rules are out of order", engine, "cast");
    }
}

int main(int argc, char **argv) {
    bool words = argc == 2 && !strcmp(argv[1], "words");
    if (!words && (argc != 2 || strcmp(argv[1], "releases") != 0)) {
        fputs("usage: tables words|releases\n", stderr);
        return 1;
    }
    for (size_t i = 0; i < sb_engine_count; i++) {
        (words ? check_words : check_releases)(sb_engines[i]);
    }
}
