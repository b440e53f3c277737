#include "server/http/log_writer.h"

#include "server/config/require.h"

#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

#define BATCH_BYTES (1 << 20)
#define FINISH_WAIT_MS 1000

typedef struct {
    size_t size;
    char text[BATCH_BYTES];
} batch;

/* The loops fill one batch while the thread writes the other. */
static batch batches[2];
static size_t filling;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t has_lines = PTHREAD_COND_INITIALIZER;

static int out;
static _Atomic uint64_t unwritten_bytes, dropped_lines;

/* Returns how many bytes were written. If that is not all, errno has the cause. */
static size_t write_all(const char *text, size_t size) {
    size_t done = 0;
    while (done < size) {
        ssize_t written = write(out, text + done, size - done);
        if (written >= 0) {
            done += (size_t)written;
        } else if (errno == EAGAIN) {
            poll(&(struct pollfd){.fd = out, .events = POLLOUT}, 1, -1);
        } else if (errno != EINTR) {
            break;
        }
    }
    return done;
}

static void write_batch(const batch *lines) {
    static bool torn, failing;
    /* A line that was cut short is ended first, so that it does not spoil the next. */
    size_t done = 0;
    if (!torn || write_all("\n", 1)) {
        done = write_all(lines->text, lines->size);
        torn = done > 0 && lines->text[done - 1] != '\n';
    }
    if (done < lines->size && !failing) {
        sb_complain("cannot write the access log, so its lines are dropped: %s", strerror(errno));
    }
    failing = done < lines->size;
    for (; done < lines->size; done++) {
        dropped_lines += lines->text[done] == '\n';
    }
}

static void write_forever(void *unused) {
    (void)unused;
    for (;;) {
        pthread_mutex_lock(&lock);
        batch *full = &batches[filling];
        while (!full->size) {
            pthread_cond_wait(&has_lines, &lock);
        }
        filling = 1 - filling;
        batches[filling].size = 0;
        pthread_mutex_unlock(&lock);
        write_batch(full);
        unwritten_bytes -= full->size;
    }
}

void sb_log_writer_start(int fd) {
    out = fd;
    uv_thread_t thread;
    sb_require(uv_thread_create(&thread, write_forever, NULL), "start the log's thread");
}

void sb_log_writer_add(const char *line, size_t size) {
    pthread_mutex_lock(&lock);
    batch *lines = &batches[filling];
    if (line && size <= BATCH_BYTES - lines->size) {
        memcpy(lines->text + lines->size, line, size);
        lines->size += size;
        unwritten_bytes += size;
    } else {
        dropped_lines++;
    }
    pthread_mutex_unlock(&lock);
    pthread_cond_signal(&has_lines);
}

uint64_t sb_log_writer_dropped(void) {
    return dropped_lines;
}

void sb_log_writer_finish(void) {
    for (int waited = 0; unwritten_bytes && waited < FINISH_WAIT_MS; waited++) {
        uv_sleep(1);
    }
}
