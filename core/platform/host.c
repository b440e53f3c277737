#include "core/platform/host.h"

locale_t sb_plain_locale(void) {
    /* For "C", glibc returns a static object, so this neither allocates nor fails. */
    return newlocale(LC_ALL_MASK, "C", (locale_t)0);
}

sb_host_state sb_host_leave(void) {
    return (sb_host_state){uselocale(sb_plain_locale()), sb_fp_mode_enter()};
}

void sb_host_return(const sb_host_state *host) {
    sb_fp_mode_leave(&host->fp_mode);
    uselocale(host->locale);
}
