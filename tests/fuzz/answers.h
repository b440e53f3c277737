/* Calling the api as a client would, with the checks that hold for every reply. */
#ifndef SB_FUZZ_ANSWERS_H
#define SB_FUZZ_ANSWERS_H

#include "api/api.h"

#include <jansson.h>
#include <stdlib.h>
#include <string.h>

#define CHECK(condition) ((condition) ? (void)0 : fail_check(__FILE__, __LINE__, #condition))

/* How much of a body is read at a time. */
#define WINDOW 512

typedef struct {
    sb_reply reply;
    char *body;   /* the call's, which an upload reorders and borrows */
    json_t *json; /* of a reply that is text */
} answer;

extern const sb_limits small_limits;

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

_Noreturn void fail_check(const char *file, int line, const char *condition);

/* A copy with a NUL after it and no other room to spare. */
char *text_of(const void *data, size_t size);

/* Leaves `call.body` as it is, and finishes any task, all within the budget of budget.h. */
void ask(sb_call call, answer *out);
void forget(answer *given);

/* Empty if the reply has none. */
const char *header_of(const answer *given, const char *name);

/* Exactly `size` bytes of a body, in reads of at most `piece`. The caller frees them. */
char *read_body(const answer *given, uint64_t offset, size_t size, size_t piece);

/* Whether all of `part`, up to a window, is what `whole` has at `offset`. */
bool is_part_of(const answer *part, const answer *whole, uint64_t offset);

#endif
