#include "base/warn.h"

#include <stdarg.h>
#include <stdio.h>

void sf_warn(const struct sf_warner *warner, const char *format, ...)
{
    char message[2048];
    va_list args;

    if (!warner->warn)
        return;
    va_start(args, format);
    vsnprintf(message, sizeof(message), format, args);
    va_end(args);
    warner->warn(warner->context, message);
}
