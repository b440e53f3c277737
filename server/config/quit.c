#include "server/config/quit.h"

#include "core/base/characters.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* It avoids stdio, where a thread that waits on a full pipe would keep the process from ending. */
static void complain(const char *format, va_list arguments) {
    char message[2048] = "seedbed: ", line[SB_ESCAPE_GROWTH * sizeof message];
    size_t size = strlen(message);
    vsnprintf(message + size, sizeof message - size, format, arguments);
    size = (size_t)(sb_escape(line, message) - line);
    line[size++] = '\n';
    while (write(STDERR_FILENO, line, size) < 0 && errno == EINTR) {
    }
}

void sb_complain(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    complain(format, arguments);
    va_end(arguments);
}

void sb_quit(int status, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    complain(format, arguments);
    va_end(arguments);
    exit(status);
}
