#include "server/cli/get_drafts.h"

#include "server/cli/bar.h"
#include "server/config/quit.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define HIDDEN_NAME ".seedbed-XXXXXX"

typedef struct move {
    struct move *older;
    char *from, *to;
    bool done;
} move;

/* A signal's handler reads the drafts, so nothing that has been on their list is freed. */
static move *_Atomic drafts;
static move *displaced;

/* Whoever sets this, a handler or the commit, has the files to itself. */
static atomic_bool files_are_taken;
static atomic_int postponed_signal;

void sb_require_written(bool succeeded, const char *path) {
    if (!succeeded) {
        const char *cause = strerror(errno);
        sb_bar_clear();
        sb_quit(EXIT_FAILURE, "cannot write %s: %s", path, cause);
    }
}

static void remove_drafts(void) {
    for (const move *draft = drafts; draft; draft = draft->older) {
        if (!draft->done) {
            unlink(draft->from);
        }
    }
}

static void on_signal(int number) {
    if (atomic_exchange(&files_are_taken, true)) {
        postponed_signal = number;
        return;
    }
    remove_drafts();
    sb_bar_clear();
    sb_die_of(number);
}

void sb_drafts_start(void) {
    atexit(remove_drafts);
    sb_on_fatal_signal(on_signal);
}

static const char *last_part(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

static char *beside(const char *path, const char *name) {
    char *joined;
    sb_require_written(asprintf(&joined, "%.*s%s", (int)(last_part(path) - path), path, name) >= 0,
                       path);
    return joined;
}

static move *new_move(move *older, const char *path) {
    move *made = malloc(sizeof *made);
    sb_require_written(made, path);
    *made = (move){.older = older};
    return made;
}

int sb_draft_open(const char *target, const struct stat *old) {
    move *draft = new_move(drafts, target);
    draft->from = beside(target, HIDDEN_NAME);
    draft->to = beside(target, last_part(target));
    drafts = draft; /* beforehand, so that no signal finds the file unaccounted for */
    return sb_create_like(draft->from, target, old);
}

void sb_draft_commit(void) {
    move *draft = drafts;
    if (draft) {
        sb_require_written(rename(draft->from, draft->to) == 0, draft->to);
        draft->done = true;
    }
}

void sb_drafts_displace(const char *path) {
    displaced = new_move(displaced, path);
    displaced->from = beside(path, last_part(path));
}

bool sb_drafts_displace_any(void) {
    return displaced != NULL;
}

/* A name may have been taken meanwhile, or by another draft where case does not count. Returns the
 * move that failed. */
static const move *make_moves(move *list) {
    for (; list; list = list->older) {
        struct stat present;
        if (lstat(list->to, &present) == 0) {
            errno = EEXIST;
            return list;
        }
        list->done = rename(list->from, list->to) == 0;
        if (!list->done) {
            return list;
        }
    }
    return NULL;
}

static void undo_moves(move *list) {
    for (; list && list->done; list = list->older) {
        list->done = rename(list->to, list->from) != 0;
        if (list->done) {
            sb_complain("cannot move %s back to %s: %s", list->to, list->from, strerror(errno));
        }
    }
}

/* The old files wait in a hidden folder under their own names, where even kill -9 loses none. */
static char *make_shelter(void) {
    char *shelter = beside(displaced->from, HIDDEN_NAME);
    sb_require_written(mkdtemp(shelter), displaced->from);
    for (move *old = displaced; old; old = old->older) {
        sb_require_written(asprintf(&old->to, "%s/%s", shelter, last_part(old->from)) >= 0,
                           old->from);
    }
    return shelter;
}

void sb_drafts_commit_set(void) {
    while (atomic_exchange(&files_are_taken, true)) {
        sleep(1); /* a handler on another thread is ending the program */
    }
    char *shelter = displaced ? make_shelter() : NULL;
    const move *stuck_old = make_moves(displaced);
    const move *stuck_new = stuck_old ? NULL : make_moves(drafts);
    const char *stuck = stuck_old ? stuck_old->from : stuck_new ? stuck_new->to : NULL;
    int cause = errno;
    if (stuck) {
        undo_moves(drafts);
        undo_moves(displaced);
    }
    for (const move *old = displaced; old && !stuck; old = old->older) {
        unlink(old->to);
    }
    if (shelter && rmdir(shelter) != 0) {
        sb_complain("old files are left in %s: %s", shelter, strerror(errno));
    }
    free(shelter);
    files_are_taken = false;
    if (postponed_signal) {
        on_signal(postponed_signal);
    }
    errno = cause;
    sb_require_written(!stuck, stuck);
}
