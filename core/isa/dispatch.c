#include "core/isa/dispatch.h"

#include "core/base/spelling.h"

#define ROW_ENTRY(isa, runs, unused) ROW_##isa,
#define NAME_ENTRY(isa, runs, unused) #isa,
#define RUNS_ENTRY(isa, runs, unused) runs,

enum { SB_ISAS(ROW_ENTRY, 0) };
static const char *const names[] = {SB_ISAS(NAME_ENTRY, 0)};

sb_isa_choice sb_isa_chosen;

bool sb_isa_select(const char *name, sb_error *error) {
    const bool runs[] = {SB_ISAS(RUNS_ENTRY, 0)};
    bool is_auto = sb_spelled_as(name, "auto");
    sb_choices choices = {.given = name};
    sb_choices_add(&choices, "auto");
    for (size_t isa = SB_COUNT_OF(names); isa-- > 0;) {
        if (!runs[isa]) {
            continue;
        }
        if (is_auto || sb_spelled_as(name, names[isa])) {
            size_t narrow = SB_MIN(isa, SB_PASTE(ROW, SB_NARROW_ISA));
            sb_isa_chosen = (sb_isa_choice){isa, is_auto ? narrow : isa};
            return true;
        }
        sb_choices_add(&choices, names[isa]);
    }
    return sb_fail(error, "isa", "this machine cannot run instruction set \"%.80s\". Allowed: %s",
                   name, choices.all.text);
}

const char *sb_isa_name(void) {
    return names[sb_isa_chosen.usual];
}

const char *sb_isa_runnable(size_t index) {
    const bool runs[] = {SB_ISAS(RUNS_ENTRY, 0)};
    for (size_t isa = 0; isa < SB_COUNT_OF(names); isa++) {
        if (runs[isa] && index-- == 0) {
            return names[isa];
        }
    }
    return NULL;
}

__attribute__((constructor)) static void select_best(void) {
    sb_error unused;
    sb_isa_select("auto", &unused);
}
