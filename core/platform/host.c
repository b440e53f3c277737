#include "core/platform/host.h"

#include "core/platform/system.h"

#ifdef _WIN32
#include <wchar.h>

static sb_locale use_plain_locale(void) {
    sb_locale hosts = {.sharing = _configthreadlocale(_ENABLE_PER_THREAD_LOCALE)};
    wcsncat(hosts.name, _wsetlocale(LC_ALL, NULL), sizeof hosts.name / sizeof(wchar_t) - 1);
    _wsetlocale(LC_ALL, L"C");
    return hosts;
}

static void use_locale(const sb_locale *hosts) {
    _wsetlocale(LC_ALL, hosts->name);
    _configthreadlocale(hosts->sharing);
}
#else
static locale_t plain;

/* For "C", glibc and musl return a static object, so this does not fail. */
static void make_plain_locale(void) {
    plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
}

static sb_locale use_plain_locale(void) {
    static sb_once_flag made = SB_NEW_ONCE_FLAG;
    sb_once(&made, make_plain_locale);
    return uselocale(plain);
}

static void use_locale(const sb_locale *hosts) {
    uselocale(*hosts);
}
#endif

sb_host_state sb_host_leave(void) {
    return (sb_host_state){use_plain_locale(), sb_fp_mode_enter()};
}

void sb_host_return(const sb_host_state *host) {
    sb_fp_mode_leave(&host->fp_mode);
    use_locale(&host->locale);
}
