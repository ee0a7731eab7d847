#include "base/err.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void sf_err_set(struct sf_err *err, enum sf_exit status, const char *code, const char *format, ...)
{
    struct sf_err filled = {.status = status}; /* the arguments may point into `err` */
    va_list args;

    snprintf(filled.code, sizeof(filled.code), "%s", code);
    va_start(args, format);
    vsnprintf(filled.message, sizeof(filled.message), format, args);
    va_end(args);
    *err = filled;
}

void sf_err_set_place(struct sf_err *err, const char *path, size_t line)
{
    if (err->path[0] || !path)
        return;
    snprintf(err->path, sizeof(err->path), "%s", path);
    err->line = line;
}

void sf_err_prefix(struct sf_err *err, const char *context)
{
    struct sf_err before = *err;

    sf_err_set(err, before.status, before.code, "%s: %s", context, before.message);
    memcpy(err->path, before.path, sizeof(err->path));
    err->line = before.line;
}
