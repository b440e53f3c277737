/* What a command is given: a request, and files to read. Each function exits if it fails. */
#ifndef SB_OPERAND_H
#define SB_OPERAND_H

#include "api/api.h"
#include "server/config/flags.h"
#include "server/system/system.h"

/* Parses the command line, and returns how many operands it leaves. */
int sb_count_operands(const sb_usage *usage, int argc, char **argv);

/* There must be exactly `count`, of which the last is a request. */
void sb_require_operands(int count, int given, char **argv);

/* Answers the operand REQUEST. `request` comes with its formats set. A file that cannot be read
 * ends the program with `unreadable_status`. */
void sb_answer_operand(const char *operand, sb_text_request *request, int unreadable_status,
                       sb_reply *reply);
void sb_free_answer(sb_reply *reply);

/* "-" is standard input. It stops soon after `limit` bytes, as the file may be endless. NULL, with
 * errno set, if it fails; else the caller frees it. */
char *sb_read_file(const char *path, uint64_t limit, size_t *size);

/* Exits if `file`, which is to be written or removed as `path`, holds the request or its x. */
void sb_refuse_if_input(const char *path, const struct stat *file);

_Noreturn void sb_quit_refused(const sb_error *error);

#endif
