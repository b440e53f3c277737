/* `seedbed check`: whether a file holds the tensors of a request. */
#include "server/cli/check_tally.h"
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

static const sb_flag flags[] = {
    {"ulp", SB_FLAG_TEXT, &ulp_text, "let floats lie this many steps of their dtype apart",
     .placeholder = "N", .no_variable = true},
    {0},
};

static const sb_usage usage = {
    .synopsis = "check FILE REQUEST [--ulp N] [FLAGS]",
    .about = "Compares a raw, npy or safetensors FILE (- is standard input) with the tensors of\n"
             "REQUEST, which is written as for get. Without --ulp they must agree bit for bit.\n"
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

static void print_difference(const sb_tally *tally, const char *mismatch, bool with_name) {
    sb_text text = {0};
    if (with_name) {
        sb_text_add_json_string(&text, tally->part->name);
        sb_text_add(&text, ": ");
    }
    if (mismatch) {
        sb_text_add(&text, mismatch);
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

/* Returns whether they agree. */
static bool compare(const sb_reply *reply, const sb_dump *dump, uint64_t tolerance) {
    size_t parts = sb_part_count(reply), differing = 0;
    uint64_t elements = 0, most_ulp = 0;
    for (size_t i = 0; i < parts; i++) {
        sb_part part = sb_part_at(reply, i);
        sb_tally tally = {.part = &part, .tolerance = tolerance};
        sb_error mismatch;
        bool found = sb_dump_find(dump, &part, !reply->is_bundle, &tally.dumped, &mismatch);
        if (found) {
            tally_part(reply, &tally);
        }
        if ((!found || tally.differing) && ++differing <= MOST_TENSORS_SHOWN) {
            print_difference(&tally, found ? NULL : mismatch.detail,
                             dump->entry_count > 1 || reply->is_bundle);
        }
        elements += sb_shape_count(&part.shape);
        most_ulp = SB_MAX(most_ulp, tally.most_ulp);
    }
    sb_progress_clear();
    if (differing) {
        if (parts > 1) {
            printf("%zu of %zu tensors differ%s\n", differing, parts,
                   differing > MOST_TENSORS_SHOWN ? "; only the first are shown" : "");
        }
        return false;
    }
    printf("same: %" PRIu64 " element%s in %zu tensor%s, ", elements, plural(elements), parts,
           plural(parts));
    if (tolerance == SB_BIT_FOR_BIT) {
        puts("bit for bit");
    } else {
        printf("at most %" PRIu64 " ulp apart\n", most_ulp);
    }
    if (dump->entry_count > parts) {
        size_t more = dump->entry_count - parts;
        printf("not compared: %zu tensor%s that only the file has\n", more, plural(more));
    }
    return true;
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
    for (size_t i = 0; i < sb_part_count(&reply); i++) {
        bytes += sb_part_at(&reply, i).size;
    }
    static sb_dump dump;
    sb_dump_open(argv[1], bytes, &dump);
    if (dump.kind != SB_DUMP_SAFETENSORS && sb_part_count(&reply) != 1) {
        sb_quit(SB_EXIT_USAGE, "the request has %zu tensors, so \"%s\" must be a safetensors file",
                sb_part_count(&reply), argv[1]);
    }
    sb_print_warnings(&reply, dump.entry_count > 1);
    sb_progress_start(bytes);
    bool agree = compare(&reply, &dump, tolerance);
    sb_free_answer(&reply);
    return agree ? EXIT_SUCCESS : EXIT_FAILURE;
}
