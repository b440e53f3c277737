/* `seedbed serve`: flags and start-up. */
#include "server/cli/commands.h"
#include "server/cli/serve_parts.h"
#include "server/config/cors.h"
#include "server/config/process.h"
#include "server/config/require.h"
#include "server/config/settings.h"
#include "server/config/token.h"
#include "server/http/access_log.h"
#include "server/http/connection.h"
#include "server/http/holding.h"
#include "server/http/listener.h"
#include "server/http/log_writer.h"
#include "server/http/metrics.h"
#include "server/system/system.h"
#include "server/work/trim.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>

#define MOST_LOOPS 64
#define MOST_AUTOMATIC_LOOPS 16
#define DAY_MS 86400000
#define WORKERS_BEFORE_TEAMS 4
/* The core never wants fewer than four threads unless it wants one, and libgomp ends and recreates
 * threads whenever a team's size changes. */
#define LARGEST_TEAM 4

static uint64_t loop_count;
static const char *token_file, *cors_origins, *access_log;
static sb_loop loops[MOST_LOOPS];

static const sb_flag flags[] = {
    {"event-loops", SB_FLAG_NUMBER, &loop_count, "threads that read and send [about half the CPUs]",
     .least = 1, .most = MOST_LOOPS},
    {"header-timeout", SB_FLAG_DURATION, &sb_timeouts.headers, "time to send a request's headers",
     .least = 1, .most = DAY_MS},
    {"stall-timeout", SB_FLAG_DURATION, &sb_timeouts.stall, "time without progress", .least = 1,
     .most = DAY_MS},
    {"yield-timeout", SB_FLAG_DURATION, &sb_yield_timeout, "the same, while others want its memory",
     .least = 1, .most = DAY_MS},
    {"grace-period", SB_FLAG_DURATION, &sb_timeouts.grace, "time to finish after SIGTERM",
     .most = DAY_MS},
    {"token-file", SB_FLAG_TEXT, &token_file, "demand this bearer token (or set SEEDBED_TOKEN)",
     .placeholder = "FILE"},
    {"cors-origins", SB_FLAG_LIST, &cors_origins, "origins whose pages may call it, or *",
     .placeholder = "A,B"},
    {"access-log", SB_FLAG_TEXT, &access_log, "append a JSON line per request; - is stdout",
     .placeholder = "FILE"},
    {0},
};

static const sb_usage usage = {
    .synopsis = "serve [FLAGS]",
    .about = "Serves tensors over HTTP until SIGTERM, SIGINT or SIGHUP.\n\n"
             "  seedbed serve --host 0.0.0.0 --max-response-bytes 16GiB --access-log -\n",
    .tables = {sb_address_flags, sb_settings_flags, sb_budget_flags, flags},
};

static void divide_threads(int threads, char **argv) {
    int team = SB_MAX(1, SB_MIN(threads / WORKERS_BEFORE_TEAMS, LARGEST_TEAM));
    if (team > 1) {
        sb_restart_without_spinning(argv);
    }
    /* Long requests come and go with their threads, and would each leave a heap of free memory. */
    mallopt(M_ARENA_MAX, threads + 1);
    sb_pool_start(threads / team, team);
}

static void fit_connections_to_descriptors(void) {
    struct rlimit files;
    getrlimit(RLIMIT_NOFILE, &files);
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){files.rlim_max, files.rlim_max});
    getrlimit(RLIMIT_NOFILE, &files);

    uint64_t others =
        sb_connections_plan_surplus(files.rlim_cur, loop_count) + 16 + 10 * loop_count;
    uint64_t room = files.rlim_cur > others ? files.rlim_cur - others : 1;
    if (room < sb_budgets.connections.limit) {
        sb_budgets.connections.limit = room;
        sb_complain("--max-connections is lowered to %" PRIu64 " to fit ulimit -n", room);
    }
}

/* Sending a byte costs about as much as computing it, and small tensors are computed on a loop. */
static uint64_t automatic_loop_count(uint64_t threads) {
    return threads <= 2 ? threads : SB_MIN((threads + 1) / 2, MOST_AUTOMATIC_LOOPS);
}

static void mention_ignored_binding(void) {
    if (sb_ignored_binding()) {
        sb_complain("%s is ignored, since it would put all threads on one CPU; use taskset",
                    sb_ignored_binding());
    }
}

static void run_loop(void *loop) {
    sb_loop_run(loop);
}

int sb_serve_main(int argc, char **argv) {
    sb_flags_parse(&usage, argc, argv);
    sb_address addresses[SB_MOST_ADDRESSES];
    size_t address_count = sb_addresses_from_flags(addresses);
    sb_add_server_parts();
    sb_settings_apply();
    sb_settings.limits.working_bytes = sb_budgets.working_bytes.limit;
    divide_threads((int)sb_settings.threads, argv - 1);
    if (!loop_count) {
        loop_count = automatic_loop_count(sb_settings.threads);
    }
    sb_token_load(token_file);
    sb_cors_allow(cors_origins);
    sb_access_log_open(access_log);
    sb_metrics_init(loop_count);
    signal(SIGPIPE, SIG_IGN); /* a log's reader may go away */
    signal(SIGXFSZ, SIG_IGN); /* or the log may outgrow ulimit -f */

    for (size_t i = 0; i < loop_count; i++) {
        sb_loop_init(&loops[i]);
    }
    sb_trim_start(&loops[0].daemon.jobs);
    sb_listener_start(addresses, address_count, loops, loop_count);
    /* These may complain, and come last so that a failed start prints only its cause. */
    fit_connections_to_descriptors();
    mention_ignored_binding();
    for (size_t i = 1; i < loop_count; i++) {
        sb_require(uv_thread_create(&loops[i].thread, run_loop, &loops[i]), "start a thread");
    }
    for (size_t i = 0; i < address_count; i++) {
        printf("listening on %s%s\n", addresses[i].any.sa_family == AF_UNIX ? "" : "http://",
               sb_address_text(&addresses[i]).text);
    }
    fflush(stdout);

    sb_loop_run(&loops[0]);
    for (size_t i = 1; i < loop_count; i++) {
        uv_thread_join(&loops[i].thread);
    }
    sb_log_writer_finish();
    return EXIT_SUCCESS;
}
