#include "core/fill/selfcheck.h"

#include "core/base/checksum.h"
#include "core/fill/bytes.h"
#include "core/isa/dispatch.h"
#include "core/math/libm.h"
#include "core/plan/plan.h"
#include "core/platform/system.h"

#include <inttypes.h>
#include <stdatomic.h>

const sb_known_answer *const sb_known_answers[] = {
#define SB_ENGINE(id) sb_known_answers_##id,
#include "core/engines/engines.def"
#undef SB_ENGINE
};

static bool take_checksum(const sb_plan *plan, uint64_t *checksum, sb_error *error) {
    uint64_t values[SB_KNOWN_ELEMENTS] = {0};
    if (plan->count * sb_plan_element_size(plan) > sizeof values) {
        return sb_fail(error, "shape", "a known answer may take up to %zu bytes", sizeof values);
    }
    sb_reader *reader = sb_reader_open(plan);
    if (!reader) {
        return sb_fail_no_memory(error);
    }
    for (size_t done = 0, size = sb_plan_bytes(plan); done < size;) {
        done += sb_read_bytes(plan, reader, done, size - done, (char *)values + done, 1);
    }
    sb_reader_close(reader);
    *checksum = sb_checksum(0, values, sizeof values);
    return true;
}

static bool gives(const sb_plan *plan, uint64_t expected, sb_error *error) {
    uint64_t checksum = 0;
    if (!take_checksum(plan, &checksum, error)) {
        return false;
    }
    return checksum == expected ||
           sb_fail(error, "isa",
                   "the %s kernels give wrong %s %s under engine %s (checksum 0x%016" PRIX64
                   "), so this build or this CPU is faulty",
                   sb_isa_name(), sb_plan_dtype(plan), plan->draw.op->name, plan->engine->name,
                   checksum);
}

bool sb_known_answer_holds(const sb_engine *engine, const sb_known_answer *known, sb_error *error) {
    static const sb_shape usual_shape = {1, {SB_KNOWN_ELEMENTS}};
    sb_spec request = known->request;
    request.engine = engine->name;
    request.shape = request.shape ? request.shape : &usual_shape;
    request.seed = request.seed ? request.seed : 1;
    sb_plan *plan = sb_plan_infer(&request, error);
    bool holds = plan && gives(plan, known->checksum, error);
    sb_plan_free(plan);
    return holds;
}

static bool check_row(size_t isa, sb_error *error) {
    sb_isa_chosen = (sb_isa_choice){isa, isa};
    if (!sb_libm_check(error)) {
        return false;
    }
    for (size_t i = 0; i < sb_engine_count; i++) {
        for (const sb_known_answer *known = sb_known_answers[i]; known->request.op; known++) {
            if (!sb_known_answer_holds(sb_engines[i], known, error)) {
                return false;
            }
        }
    }
    return true;
}

static bool check_chosen_rows(sb_error *error) {
    sb_isa_choice chosen = sb_isa_chosen;
    bool passed = check_row(chosen.usual, error) &&
                  (chosen.narrow == chosen.usual || check_row(chosen.narrow, error));
    sb_isa_chosen = chosen;
    return passed;
}

/* Not an sb_once, since a check that ran out of memory has to be tried again. */
static sb_mutex checking = SB_NEW_MUTEX;
static atomic_bool has_passed;
static sb_error fault;

static void lock(void) {
    sb_mutex_lock(&checking);
}

static void unlock(void) {
    sb_mutex_unlock(&checking);
}

__attribute__((constructor)) static void make_forks_wait_for_the_check(void) {
    sb_around_forks(lock, unlock, unlock);
}

static bool check_under_lock(sb_error *error) {
    if (fault.status == SB_OK && !has_passed) {
        has_passed = check_chosen_rows(error);
        if (has_passed || error->status == SB_NO_MEMORY) {
            return has_passed;
        }
        sb_fail(&fault, NULL, "the self-check failed: %s", error->detail);
        fault.status = SB_FAULTY;
    }
    *error = fault;
    return has_passed;
}

bool sb_self_check(sb_error *error) {
    if (has_passed) {
        return true;
    }
    lock();
    bool passed = check_under_lock(error);
    unlock();
    return passed;
}
