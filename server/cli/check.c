/* `seedbed check`: whether a file holds the tensors of a request. */
#include "api/base/arena.h"
#include "api/base/escape.h"
#include "core/base/shape.h"
#include "server/cli/check_file.h"
#include "api/check/match.h"
#include "api/check/tally.h"
#include "server/cli/commands.h"
#include "server/cli/get_progress.h"
#include "server/cli/operand.h"
#include "server/config/quantity.h"
#include "server/config/settings.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define MOST_TENSORS_SHOWN 20
#define PIECE_BYTES ((size_t)4 << 20)

static const char *ulp_text;
static bool is_subset;

static const sb_flag flags[] = {
    {"ulp", SB_FLAG_TEXT, &ulp_text, "let floats lie this many steps of their dtype apart",
     .placeholder = "N", .no_variable = true},
    {"subset", SB_FLAG_SWITCH, &is_subset,
     .help = "let the file hold tensors that the request lacks"},
    {0},
};

static const sb_usage usage = {
    .synopsis = "check FILE REQUEST [--ulp N] [--subset] [FLAGS]",
    .about =
        "Compares a raw, npy, onnx or safetensors FILE (- is standard input) with the tensors\n"
        "of REQUEST, which is written as for get. Without --ulp they must agree bit for bit.\n"
        "Exits 0 if they agree, 1 if they do not, and 2 if they cannot be compared.\n\n"
        "  seedbed check noise.f32 'engine=torch&seed=42&op=normal&shape=4,64,64'\n"
        "  seedbed check model.safetensors @model.json --ulp 1\n",
    .tables = {flags, sb_settings_flags},
};

static uint64_t read_tolerance(void) {
    uint64_t ulp = SB_BIT_FOR_BIT;
    if (ulp_text && (!sb_number_parse(ulp_text, &ulp) || ulp == SB_BIT_FOR_BIT)) {
        sb_quit(SB_EXIT_USAGE, "--ulp takes a whole number from 0 up, not \"%s\"", ulp_text);
    }
    return ulp;
}

static void tally_part(const sb_reply *reply, sb_tally *tally) {
    static char piece[PIECE_BYTES];
    const sb_part *part = tally->part;
    for (uint64_t offset = 0; offset < part->size; offset += PIECE_BYTES) {
        size_t size = SB_MIN(part->size - offset, PIECE_BYTES);
        for (size_t done = 0, got; done < size; done += got) {
            got = sb_reply_read(reply, part->offset + offset + done, size - done, piece + done,
                                (int)sb_settings.threads);
            if (got == SB_READ_FAILED) {
                sb_quit(SB_EXIT_USAGE, "out of memory");
            }
            sb_progress_advance(got);
        }
        sb_tally_add(tally, offset, piece, size);
    }
}

/* `name` may be NULL, and so may one of the other two. */
static void print_difference(const char *name, const char *mismatch, const sb_tally *tally) {
    sb_text text = {0};
    if (name) {
        sb_text_add_escaped_json_string(&text, name);
        sb_text_add(&text, ": ");
    }
    if (mismatch) {
        sb_text_add_escaped(&text, mismatch);
    } else {
        sb_tally_describe(tally, &text);
    }
    sb_progress_clear();
    puts(text.failed ? "out of memory" : text.data);
    free(text.data);
}

static const char *plural(uint64_t count) {
    return count == 1 ? "" : "s";
}

typedef struct {
    size_t differing, surplus; /* tensors of the request; and those that only the file has */
    uint64_t elements, most_ulp;
} verdict;

/* Returns the file's tensor that it took, or NULL. */
static const sb_stored_tensor *compare_part(const sb_reply *reply, const sb_part *part,
                                            const sb_stored_file *file, uint64_t tolerance,
                                            verdict *found) {
    sb_tally tally = {.part = part,
                      .stored = sb_check_counterpart(file, part, reply->is_bundle),
                      .tolerance = tolerance};
    sb_error mismatch;
    bool fits = tally.stored ? sb_check_kind(tally.stored, part, &mismatch)
                             : sb_fail(&mismatch, NULL, "the file has no tensor of this name");
    if (fits) {
        tally_part(reply, &tally);
    }
    if ((!fits || tally.differing) && ++found->differing <= MOST_TENSORS_SHOWN) {
        print_difference(file->count != 1 || reply->is_bundle ? part->name : NULL,
                         fits ? NULL : mismatch.detail, &tally);
    }
    found->elements += sb_shape_count(&part->shape);
    found->most_ulp = SB_MAX(found->most_ulp, tally.most_ulp);
    return tally.stored;
}

static verdict compare(const sb_reply *reply, const sb_stored_file *file, uint64_t tolerance) {
    verdict found = {0};
    bool *is_taken = calloc(file->count + 1, sizeof *is_taken);
    if (!is_taken) {
        sb_quit(SB_EXIT_USAGE, "out of memory");
    }
    for (size_t i = 0; i < reply->body->part_count; i++) {
        sb_part part = reply->body->part(reply->body, i);
        const sb_stored_tensor *taken = compare_part(reply, &part, file, tolerance, &found);
        if (taken) {
            is_taken[taken - file->tensors] = true;
        }
    }
    for (size_t i = 0; i < file->count; i++) {
        if (!is_taken[i] && ++found.surplus <= MOST_TENSORS_SHOWN && !is_subset) {
            print_difference(file->tensors[i].name, "the request has no tensor of this name", NULL);
        }
    }
    free(is_taken);
    sb_progress_clear();
    return found;
}

/* Returns whether they agree. */
static bool print_verdict(const verdict *found, size_t parts, uint64_t tolerance) {
    bool agree = !found->differing && (is_subset || !found->surplus);
    if (agree) {
        printf("same: %" PRIu64 " element%s in %zu tensor%s, ", found->elements,
               plural(found->elements), parts, plural(parts));
        if (tolerance == SB_BIT_FOR_BIT) {
            puts("bit for bit");
        } else {
            printf("at most %" PRIu64 " ulp apart\n", found->most_ulp);
        }
    } else if (found->differing && parts > 1) {
        printf("%zu of %zu tensors differ%s\n", found->differing, parts,
               found->differing > MOST_TENSORS_SHOWN ? "; only the first are shown" : "");
    }
    if (found->surplus) {
        printf("not compared: %zu tensor%s that only the file has%s\n", found->surplus,
               plural(found->surplus), is_subset ? "" : "; --subset allows that");
    }
    return agree;
}

static sb_stored_file open_file(const char *path, uint64_t raw_size, size_t parts,
                                sb_arena *arena) {
    size_t size;
    const char *bytes = sb_check_file_load(path, raw_size, &size);
    sb_stored_file file;
    sb_error error;
    if (!sb_check_read(path, bytes, size, raw_size, &file, arena, &error)) {
        sb_quit(SB_EXIT_USAGE, "\"%s\": %s", path, error.detail);
    }
    if (file.format != &sb_format_safetensors && parts != 1) {
        sb_quit(SB_EXIT_USAGE, "the request has %zu tensors, so \"%s\" must be a safetensors file",
                parts, path);
    }
    return file;
}

int sb_check_main(int argc, char **argv) {
    sb_take_operands(&usage, 2, argc, argv);
    uint64_t tolerance = read_tolerance(), bytes = 0;
    if (strcmp(argv[1], "-") == 0 && strcmp(argv[2], "@-") == 0) {
        sb_quit(SB_EXIT_USAGE, "the file and the request cannot both come from standard input");
    }
    if (access(argv[1], F_OK) != 0 && (argv[1][0] == '@' || strpbrk(argv[1], "{="))) {
        sb_quit(SB_EXIT_USAGE, "there is no file \"%.80s\"; usage: seedbed %s", argv[1],
                usage.synopsis);
    }
    sb_settings_apply();
    static sb_reply reply;
    sb_answer_operand(argv[2], &(sb_text_request){.format = "raw", .by_parts = true}, SB_EXIT_USAGE,
                      &reply);
    size_t parts = reply.body->part_count;
    if (!parts) {
        sb_quit(SB_EXIT_USAGE, "the request has no tensors, so there is nothing to compare; a draw "
                               "counts only if it has a name");
    }
    for (size_t i = 0; i < parts; i++) {
        bytes += reply.body->part(reply.body, i).size;
    }
    static sb_arena arena;
    sb_stored_file file = open_file(argv[1], bytes, parts, &arena);
    sb_progress_start(bytes);
    verdict found = compare(&reply, &file, tolerance);
    sb_check_file_require_unchanged();
    sb_free_answer(&reply);
    sb_arena_free(&arena);
    return print_verdict(&found, parts, tolerance) ? EXIT_SUCCESS : EXIT_FAILURE;
}
