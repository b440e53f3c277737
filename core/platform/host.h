/* The rest of api/ parses and prints as if it owned the process. Inside another program, each call
 * therefore leaves that program's locale and floating-point mode, on its own thread only. */
#ifndef SB_PLATFORM_HOST_H
#define SB_PLATFORM_HOST_H

#include "core/platform/fp_mode.h"

#include <locale.h>
#ifdef __APPLE__
#include <xlocale.h>
#endif

#ifdef _WIN32
typedef struct {
    int sharing;       /* what _configthreadlocale had */
    wchar_t name[768]; /* five categories, each with a name of up to 130 characters */
} sb_locale;
#else
typedef locale_t sb_locale;
#endif

typedef struct {
    sb_locale locale;
    sb_fp_mode fp_mode;
} sb_host_state;

sb_host_state sb_host_leave(void);
void sb_host_return(const sb_host_state *host);

#endif
