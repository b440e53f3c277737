/* On a thread with 128 KiB of stack, as musl gives, reads a request from each line, and writes
 * "SIZE ETAG", a newline and the bytes. A line "/PATH BODY" is posted. At the end it tells stderr
 * how much of the stack was used. */
#include "core/seedbed.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#define STACK_BYTES ((size_t)128 << 10)
/* Wider than any frame, so that none can step over it. */
#define GUARD_BYTES ((size_t)1 << 20)
#define UNTOUCHED 0xA5

static void answer(char *line) {
    sb_error error = {0};
    char *body = line;
    const char *path = line[0] == '/' ? strsep(&body, " ") : NULL;
    sb_result *result =
        path ? sb_result_post(path, body, strlen(body), NULL) : sb_result_open(line, NULL, &error);
    size_t size = result ? (size_t)sb_result_size(result) : 0;
    char *bytes = malloc(size + 1);
    if (!result || !bytes || sb_result_fill(result, 0, size, bytes) != SB_OK) {
        fprintf(stderr, "%s: %s\n", line, error.detail);
        exit(EXIT_FAILURE);
    }
    const char *etag = sb_result_header(result, "ETag");
    printf("%zu %s\n", size, etag ? etag : "");
    fwrite(bytes, 1, size, stdout);
    free(bytes);
    sb_result_close(result);
}

static void *answer_all(void *unused) {
    char *line = NULL;
    for (size_t capacity = 0; getline(&line, &capacity, stdin) > 0;) {
        answer(line);
    }
    free(line);
    return unused;
}

int main(void) {
    unsigned char *guard = mmap(NULL, GUARD_BYTES + STACK_BYTES, PROT_READ | PROT_WRITE,
                                MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (guard == MAP_FAILED || mprotect(guard, GUARD_BYTES, PROT_NONE) != 0) {
        return EXIT_FAILURE;
    }
    unsigned char *stack = memset(guard + GUARD_BYTES, UNTOUCHED, STACK_BYTES);
    pthread_attr_t attributes;
    pthread_t thread;
    if (pthread_attr_init(&attributes) || pthread_attr_setstack(&attributes, stack, STACK_BYTES) ||
        pthread_create(&thread, &attributes, answer_all, NULL) || pthread_join(thread, NULL)) {
        return EXIT_FAILURE;
    }
    size_t unused = 0;
    while (stack[unused] == UNTOUCHED) {
        unused++;
    }
    fprintf(stderr, "%zu\n", STACK_BYTES - unused);
}
