#include "server/cli/serve_parts.h"

#include "api/api.h"
#include "api/base/sha256.h"
#include "core/platform/team.h"
#include "server/documents/routes.h"

static const sb_route documents[] = {
    {"/v1/ops", SB_GET | SB_HEAD, sb_route_ops},
    {"/v1/engines", SB_GET | SB_HEAD, sb_route_engines},
    {"/", SB_GET | SB_HEAD, sb_route_page},
    {"/openapi.json", SB_GET | SB_HEAD, sb_route_openapi},
    {0},
};

/* A wheel's server has only the library's own threads and hash. */
#ifndef SB_WHEEL
#include <nettle/sha2.h>

/* Each worker has a team of its own, where the library's pool would be shared. */
static void run_on_openmp(size_t count, int threads, void (*job)(void *context, size_t index),
                          void *context) {
#pragma omp parallel for num_threads(threads) schedule(dynamic)
    for (size_t index = 0; index < count; index++) {
        job(context, index);
    }
}

static void compress_with_nettle(uint32_t state[8], const uint8_t *blocks, size_t count) {
    struct sha256_ctx hash;
    sha256_init(&hash);
    memcpy(hash.state, state, sizeof hash.state);
    sha256_update(&hash, count * SB_SHA256_BLOCK, blocks);
    memcpy(state, hash.state, sizeof hash.state);
}
#endif

void sb_add_server_parts(void) {
    sb_more_routes = documents;
#ifndef SB_WHEEL
    sb_team_runner = run_on_openmp;
    sb_sha256_compress = compress_with_nettle;
#endif
}
