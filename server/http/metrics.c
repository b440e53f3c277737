#include "server/http/metrics.h"

#include "core/isa/dispatch.h"
#include "server/http/exchange.h"
#include "server/http/log_writer.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define STATUS_COUNT 600

static const double bucket_seconds[] = {0.0001, 0.00025, 0.001, 0.0025, 0.01, 0.025, 0.1,
                                        0.25,   1,       2.5,   10,     60,   600};

typedef _Atomic uint64_t counter;

typedef struct {
    const char *path;
    counter by_status[STATUS_COUNT];
    counter by_duration[SB_COUNT_OF(bucket_seconds) + 1];
    counter microseconds;
} route_counters;

/* The last row takes every unknown path, so that clients cannot make labels. */
static route_counters *routes;
static size_t route_count, event_loops;
static counter sent_bytes, received_bytes, unfinished;

void sb_metrics_init(size_t loop_count) {
    static const char *const own[] = {SB_HEALTH_PATH, SB_METRICS_PATH, "other"};
    event_loops = loop_count;
    size_t answered = 0;
    while (sb_route_at(answered)) {
        answered++;
    }
    route_count = answered + SB_COUNT_OF(own);
    routes = calloc(route_count, sizeof *routes);
    if (!routes) {
        sb_quit(EXIT_FAILURE, "out of memory");
    }
    for (size_t i = 0; i < route_count; i++) {
        routes[i].path = i < answered ? sb_route_at(i)->path : own[i - answered];
    }
}

void sb_metrics_count(const char *path, const sb_outcome *outcome) {
    route_counters *route = routes;
    while (route < routes + route_count - 1 && strcmp(route->path, path) != 0) {
        route++;
    }
    size_t bucket = 0;
    while (bucket < SB_COUNT_OF(bucket_seconds) &&
           (double)outcome->nanoseconds > bucket_seconds[bucket] * 1e9) {
        bucket++;
    }
    route->by_status[outcome->status % STATUS_COUNT]++;
    route->by_duration[bucket]++;
    route->microseconds += (outcome->nanoseconds + 500) / 1000;
    if (!outcome->complete) {
        unfinished++;
    }
}

void sb_metrics_count_sent(uint64_t bytes) {
    sent_bytes += bytes;
}

void sb_metrics_count_received(uint64_t bytes) {
    received_bytes += bytes;
}

static void describe(FILE *out, const char *name, const char *type, const char *help) {
    fprintf(out, "# HELP seedbed_%s %s\n# TYPE seedbed_%s %s\n", name, help, name, type);
}

static void print_one(FILE *out, const char *name, const char *type, const char *help,
                      uint64_t value) {
    describe(out, name, type, help);
    fprintf(out, "seedbed_%s %" PRIu64 "\n", name, value);
}

static void print_requests(FILE *out) {
    describe(out, "requests_total", "counter", "Requests ended; status 499 means unanswered.");
    for (const route_counters *route = routes; route < routes + route_count; route++) {
        for (unsigned status = 0; status < STATUS_COUNT; status++) {
            uint64_t count = route->by_status[status];
            if (count) {
                fprintf(out, "seedbed_requests_total{route=\"%s\",status=\"%u\"} %" PRIu64 "\n",
                        route->path, status, count);
            }
        }
    }
}

static void print_durations(FILE *out) {
    static const char name[] = "request_duration_seconds";
    describe(out, name, "histogram", "Time from the request line to the last byte.");
    for (const route_counters *route = routes; route < routes + route_count; route++) {
        uint64_t count = 0;
        for (size_t i = 0; i < SB_COUNT_OF(route->by_duration); i++) {
            char bound[16] = "+Inf";
            if (i < SB_COUNT_OF(bucket_seconds)) {
                snprintf(bound, sizeof bound, "%g", bucket_seconds[i]);
            }
            count += route->by_duration[i];
            fprintf(out, "seedbed_%s_bucket{route=\"%s\",le=\"%s\"} %" PRIu64 "\n", name,
                    route->path, bound, count);
        }
        fprintf(out, "seedbed_%s_sum{route=\"%s\"} %.6f\n", name, route->path,
                (double)route->microseconds / 1e6);
        fprintf(out, "seedbed_%s_count{route=\"%s\"} %" PRIu64 "\n", name, route->path, count);
    }
}

static void print_budget(FILE *out, const sb_budget *budget) {
    char name[64];
    char help[128];
    snprintf(name, sizeof name, "held_%s", budget->name);
    snprintf(help, sizeof help, "What counts against --%s now.", budget->flag);
    print_one(out, name, "gauge", help, budget->used);
    snprintf(name, sizeof name, "max_%s", budget->name);
    snprintf(help, sizeof help, "The limit on %s.", budget->what);
    print_one(out, name, "gauge", help, budget->limit);
}

static void print_all(FILE *out) {
    print_requests(out);
    print_durations(out);
    print_one(out, "unfinished_requests_total", "counter",
              "Requests that ended before all of the response was sent.", unfinished);
    print_one(out, "sent_bytes_total", "counter", "Bytes of response bodies.", sent_bytes);
    print_one(out, "received_bytes_total", "counter", "Bytes of request bodies.", received_bytes);
    print_one(out, "dropped_log_lines_total", "counter",
              "Lines of the access log that could not be written.", sb_log_writer_dropped());
    print_one(out, "queue_depth", "gauge", "Jobs waiting for a worker.", sb_pool.waiting);
#define SB_BUDGET(member, ...) print_budget(out, &sb_budgets.member);
#include "server/config/budgets.def"
#undef SB_BUDGET
    print_one(out, "threads", "gauge", "Threads that compute.",
              (uint64_t)sb_pool.workers * sb_pool.team);
    print_one(out, "event_loops", "gauge", "Threads that read and send.", event_loops);
    describe(out, "build_info", "gauge", "The version and the instruction set in use.");
    fprintf(out, "seedbed_build_info{version=\"%s\",isa=\"%s\"} 1\n", sb_version(), sb_isa_name());
}

/* glibc's growing memory streams do not report a failed allocation, so the size is fixed: a route
 * takes under 3 KiB with every status that the server can give. */
char *sb_metrics_text(void) {
    size_t capacity = (route_count + 1) * 4096;
    char *text = malloc(capacity);
    FILE *out = text ? fmemopen(text, capacity, "w") : NULL;
    if (out) {
        print_all(out);
        bool failed = ferror(out);
        if (fclose(out) == 0 && !failed) {
            return text;
        }
    }
    free(text);
    return NULL;
}
