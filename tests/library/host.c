/* A program with habits of its own that uses libseedbed: `host HABIT REQUEST...` writes each
 * request's ETag and bytes, or its refusal, and then two descriptions. It fails if the library
 * disturbs the habit. */
#include "core/seedbed.h"

#include <errno.h>
#include <fenv.h>
#include <locale.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define REQUIRE(condition) ((condition) ? (void)0 : fail(#condition))
#define THREADS 8
#define PIECE 300007 /* enough for a team of threads, and ends inside an element */

typedef struct {
    char *bytes;
    size_t size;
} transcript;

static char **requests;

static void fail(const char *condition) {
    fprintf(stderr, "not so: %s\n", condition);
    _exit(1);
}

static void write_result(sb_result *result, FILE *out) {
    char *piece = malloc(PIECE);
    uint64_t size = sb_result_size(result);
    for (uint64_t done = 0; done < size; done += PIECE) {
        size_t count = size - done < PIECE ? size - done : PIECE;
        REQUIRE(sb_result_fill(result, done, count, piece) == SB_OK);
        fwrite(piece, 1, count, out);
    }
    REQUIRE(sb_result_fill(result, size, 1, piece) == SB_INVALID);
    free(piece);
}

static transcript answer_all(void) {
    transcript answers;
    FILE *out = open_memstream(&answers.bytes, &answers.size);
    sb_options *options = sb_options_create();
    REQUIRE(sb_options_set(options, "threads", 2, NULL) == SB_OK);
    for (char **request = requests; *request; request++) {
        sb_error error;
        sb_result *result = sb_result_open(*request, options, &error);
        if (result) {
            fprintf(out, "%s\n", sb_result_header(result, "etag"));
            write_result(result, out);
        } else {
            REQUIRE(!sb_result_open(*request, NULL, NULL));
            fprintf(out, "%s\n", error.detail);
        }
        sb_result_close(result);
    }
    static const char body[] = "{\"op\":\"normal\",\"shape\":99,\"attrs\":{\"std\":0.3}}";
    static const char *const routes[] = {"/v1/infer", "/v1/summary"};
    for (size_t i = 0; i < 2; i++) {
        errno = ENOMEM; /* left over from the program's own work */
        sb_result *result = sb_result_post(routes[i], body, strlen(body), options);
        write_result(result, out);
        sb_result_close(result);
    }
    sb_options_free(options);
    fclose(out);
    return answers;
}

static void *answer_alike(void *expected) {
    transcript answers = answer_all(), *others = expected;
    REQUIRE(answers.size == others->size &&
            memcmp(answers.bytes, others->bytes, others->size) == 0);
    free(answers.bytes);
    return NULL;
}

static transcript with_locale(void) {
    REQUIRE(setlocale(LC_ALL, ""));
    const struct lconv *numbers = localeconv();
    transcript answers = answer_all();
    REQUIRE(numbers->decimal_point[0] == ',' && strtod("0,5", NULL) == 0.5);
    return answers;
}

static transcript with_rounding(void) {
    fesetround(FE_UPWARD);
    transcript answers = answer_all();
    fesetround(FE_TOWARDZERO);
    answer_alike(&answers);
    REQUIRE(fegetround() == FE_TOWARDZERO);
    return answers;
}

static transcript with_threads(void) {
    transcript answers = answer_all();
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++) {
        REQUIRE(pthread_create(&threads[i], NULL, answer_alike, &answers) == 0);
    }
    for (int i = 0; i < THREADS; i++) {
        pthread_join(threads[i], NULL);
    }
    return answers;
}

static void fill_from_a_struct(void) {
    static float values[PIECE];
    REQUIRE(!sb_plan_create(&(sb_request){.op = "absent"}, NULL));
    sb_plan *plan =
        sb_plan_create(&(sb_request){.op = "normal", .shape = &(sb_shape){1, {PIECE}}}, NULL);
    REQUIRE(plan && sb_fill(plan, 0, PIECE, values, 2) == SB_OK);
    sb_plan_free(plan);
}

static transcript with_fork(void) {
    transcript answers = answer_all();
    if (fork() == 0) {
        alarm(60);
        fill_from_a_struct();
        answer_alike(&answers);
        _exit(0);
    }
    int status;
    REQUIRE(wait(&status) > 0 && status == 0);
    answer_alike(&answers);
    return answers;
}

int main(int argc, char **argv) {
    static const struct {
        const char *name;
        transcript (*run)(void);
    } habits[] = {{"locale", with_locale},
                  {"rounding", with_rounding},
                  {"threads", with_threads},
                  {"fork", with_fork}};
    REQUIRE(argc > 2);
    requests = argv + 2;
    for (size_t i = 0; i < sizeof habits / sizeof *habits; i++) {
        if (strcmp(argv[1], habits[i].name) == 0) {
            transcript answers = habits[i].run();
            fwrite(answers.bytes, 1, answers.size, stdout);
            free(answers.bytes);
        }
    }
}
