/* The ways in: routing a call, and turning a refusal into a status. */
#include "api/api.h"

#include "api/routes/routes.h"
#include "core/base/spelling.h"

#include <string.h>

#define READS (SB_GET | SB_HEAD)

static const sb_route routes[] = {
    {"/v1/tensor", READS | SB_POST, sb_route_tensor},
    {"/v1/infer", READS | SB_POST, sb_route_infer},
    {"/v1/summary", READS | SB_POST, sb_route_summary},
    {"/v1/position", READS | SB_POST, sb_route_position},
    {"/v1/bundle", SB_POST, sb_route_bundle},
    {"/v1/imitate", SB_POST, sb_route_imitate},
    {"/v1/find", SB_POST, sb_route_find},
};

const sb_route *sb_more_routes;

const sb_route *sb_route_at(size_t index) {
    if (index < SB_COUNT_OF(routes)) {
        return &routes[index];
    }
    index -= SB_COUNT_OF(routes);
    return sb_more_routes && sb_more_routes[index].path ? &sb_more_routes[index] : NULL;
}

const sb_route *sb_route_of_path(const char *path) {
    const sb_route *route;
    for (size_t i = 0; (route = sb_route_at(i)) && strcmp(path, route->path) != 0; i++) {
    }
    return route;
}

static void refuse_path(const char *path, sb_reply *reply) {
    sb_choices choices = {.given = path};
    for (size_t i = 0; sb_route_at(i); i++) {
        sb_choices_add(&choices, sb_route_at(i)->path);
    }
    sb_error error;
    sb_fail_choice(&error, NULL, "path", &choices);
    sb_reply_problem(reply, 404, NULL, "%s", error.detail);
}

static void refuse_method(const sb_route *route, sb_reply *reply) {
    sb_phrase allowed = {""};
    if (route->methods & SB_GET) {
        sb_phrase_list(&allowed, "GET, HEAD");
    }
    if (route->methods & SB_POST) {
        sb_phrase_list(&allowed, "POST");
    }
    sb_reply_problem(reply, 405, NULL, "%s takes only %s", route->path, allowed.text);
    sb_reply_copied_header(reply, "Allow", allowed.text);
}

/* An allocation that failed in the arena voids the outcome, whatever was made of it. */
static bool conclude(bool answered, sb_arena *arena, sb_reply *reply, sb_error *error) {
    if (!sb_arena_free(arena)) {
        answered = sb_fail_no_memory(error);
    }
    if (!answered) {
        sb_reply_free(reply);
    }
    return answered;
}

void sb_api_answer(const sb_limits *limits, sb_progress *progress, const sb_call *call,
                   sb_reply *reply) {
    const sb_route *route = sb_route_of_path(call->path);
    if (!route) {
        refuse_path(call->path, reply);
        return;
    }
    if (!(route->methods & call->method)) {
        refuse_method(route, reply);
        return;
    }
    sb_error error;
    error.status = SB_OK;
    sb_reply_init(reply);
    sb_arena arena = {0};
    bool answered = route->answer(&(sb_context){limits, progress, &arena}, call, reply, &error);
    if (conclude(answered, &arena, reply, &error) || progress->was_stopped) {
        return;
    }
    if (call->query && call->query[0] && strncmp(error.field, "attrs.", 6) == 0) {
        /* In a query, attributes stand at the top level. */
        memmove(error.field, error.field + 6, sizeof error.field - 6);
    }
    sb_reply_refusal(reply, &error);
}

bool sb_api_answer_text(const sb_limits *limits, sb_progress *progress, sb_text_request *request,
                        sb_reply *reply, sb_error *error) {
    error->status = SB_OK;
    sb_reply_init(reply);
    sb_arena arena = {0};
    bool answered = sb_answer_text(&(sb_context){limits, progress, &arena}, request, reply, error);
    return conclude(answered, &arena, reply, error);
}
