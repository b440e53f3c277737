#include "server/cli/operand.h"

#include "server/cli/bar.h"
#include "server/config/settings.h"

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define PIECE_BYTES (1 << 16)

static int status_if_unreadable;
static char *upload; /* the reply borrows it */

typedef struct {
    const char *what;
    struct stat file;
} input;

static input request_input = {.what = "the request"}, x_input = {.what = "x"};

int sb_count_operands(const sb_usage *usage, int argc, char **argv) {
    sb_usage lenient = *usage;
    lenient.most_operands = INT_MAX;
    return sb_flags_parse(&lenient, argc, argv);
}

void sb_require_operands(int count, int given, char **argv) {
    if (given < count) {
        sb_quit(SB_EXIT_USAGE,
                "%s needs %sa request, such as 'op=normal&shape=2,3&format=json'; see seedbed %s "
                "--help",
                argv[0], count > 1 ? "a file and " : "", argv[0]);
    }
    if (given > count) {
        sb_quit(SB_EXIT_USAGE,
                "unexpected \"%.80s\"; the request must be one word, so put it in single quotes. "
                "PowerShell and cmd strip the quotes inside it; there, give it as @FILE",
                argv[count + 1]);
    }
}

char *sb_read_file(const char *path, uint64_t limit, size_t *size) {
    FILE *file = strcmp(path, "-") == 0 ? stdin : fopen(path, "rb");
    if (!file) {
        return NULL;
    }
    sb_text text = {0};
    while (sb_text_reserve(&text, PIECE_BYTES) && text.size <= limit && !feof(file) &&
           !ferror(file)) {
        text.size += fread(text.data + text.size, 1, PIECE_BYTES, file);
    }
    bool failed = text.failed || ferror(file);
    int cause = text.failed ? ENOMEM : errno;
    if (file != stdin) {
        fclose(file);
    }
    if (failed) {
        free(text.data);
        errno = cause;
        return NULL;
    }
    *size = text.size;
    text.data[text.size] = '\0';
    return text.data;
}

static char *read_or_quit(input *source, const char *path, uint64_t limit, size_t *size) {
    char *bytes = sb_read_file(path, limit, size);
    if (!bytes || (strcmp(path, "-") == 0 ? fstat(STDIN_FILENO, &source->file)
                                          : stat(path, &source->file)) != 0) {
        sb_quit(status_if_unreadable, "cannot read %s from \"%s\": %s", source->what, path,
                strerror(errno));
    }
    return bytes;
}

static char *read_upload(const char *path, size_t *size) {
    uint64_t limit = sb_settings.limits.npy_body_bytes;
    upload = read_or_quit(&x_input, path, limit, size);
    if (*size > limit) {
        sb_quit(SB_EXIT_USAGE, "x may have %" PRIu64 " bytes (--max-npy-body-bytes)", limit);
    }
    return upload;
}

void sb_refuse_if_input(const char *path, const struct stat *file) {
    const input *const inputs[] = {&request_input, &x_input};
    for (size_t i = 0; i < SB_COUNT_OF(inputs); i++) {
        const struct stat *source = &inputs[i]->file;
        if (S_ISREG(source->st_mode) && source->st_dev == file->st_dev &&
            source->st_ino == file->st_ino) {
            sb_quit(SB_EXIT_USAGE, "%s is the file that %s was read from; write somewhere else",
                    path, inputs[i]->what);
        }
    }
}

_Noreturn void sb_quit_refused(const sb_error *error) {
    bool names_field = !error->field[0] || sb_detail_has_place(error);
    sb_quit(error->status == SB_NO_MEMORY ? EXIT_FAILURE : SB_EXIT_USAGE, "%s%s%s",
            names_field ? "" : error->field, names_field ? "" : ": ", error->detail);
}

static void refuse_file_name(const char *operand, const sb_error *error) {
    const char *dot = strrchr(operand, '.');
    if (dot && strcmp(dot, ".safetensors") == 0 && !strchr(operand, '=')) {
        sb_quit(SB_EXIT_USAGE,
                "\"%.200s\" names a checkpoint, not a request; `seedbed imitate` turns one into a "
                "request",
                operand);
    }
    if (access(operand, F_OK) == 0 || (error->status == SB_UNREADABLE && !strpbrk(operand, "{="))) {
        sb_quit(SB_EXIT_USAGE,
                "\"%.200s\" is neither JSON nor a query string; to read a file, write @FILE",
                operand);
    }
}

static bool show_progress(sb_progress *progress) {
    if (progress->has_planned) {
        sb_bar_show(progress->fraction);
    }
    return true;
}

void sb_answer_operand(const char *operand, sb_text_request *request, int unreadable_status,
                       sb_reply *reply) {
    status_if_unreadable = unreadable_status;
    request->size = strlen(operand);
    char *from_file = operand[0] == '@'
                          ? read_or_quit(&request_input, operand + 1,
                                         sb_settings.limits.json_body_bytes, &request->size)
                          : NULL;
    request->text = from_file ? from_file : operand;
    request->read_upload = read_upload;
    request->skips_identity = true;
    sb_error error;
    sb_progress progress = {.hook = show_progress, .threads = (int)sb_settings.threads};
    sb_bar_start(0);
    bool answered = sb_api_answer_text(&sb_settings.limits, &progress, request, reply, &error);
    sb_bar_clear();
    free(from_file);
    request->text = NULL;
    if (!answered) {
        if (operand[0] != '@') {
            refuse_file_name(operand, &error);
        }
        sb_quit_refused(&error);
    }
}

void sb_free_answer(sb_reply *reply) {
    sb_reply_free(reply);
    free(upload);
}
