/* A failure, filled in where it is found. Functions that take one return -1 when they fill it. */
#ifndef SF_BASE_ERR_H
#define SF_BASE_ERR_H

#include <stddef.h>

#include "base/attributes.h"

enum sf_exit {
    SF_EXIT_OK = 0,
    SF_EXIT_NO = 1,       /* the answer is no, or the operation could not complete */
    SF_EXIT_INVALID = 2,  /* the input or the call is invalid or unreadable */
    SF_EXIT_UNSEALED = 3, /* --verify-integrity, and no integrity.json */
};

/* Owns its text, so it outlives the record that caused it. */
struct sf_err {
    enum sf_exit status;
    char code[48];
    char message[2048];
    char path[1024]; /* empty if unknown */
    size_t line;     /* 0 if unknown */
};

SF_PRINTF(4, 5)
void sf_err_set(struct sf_err *err, enum sf_exit status, const char *code, const char *format, ...);

/* Fill `err` and evaluate to -1: `return sf_invalid(err, "usage", "...")`. */
#define sf_fail(err, code, ...) (sf_err_set(err, SF_EXIT_NO, code, __VA_ARGS__), -1)
#define sf_invalid(err, code, ...) (sf_err_set(err, SF_EXIT_INVALID, code, __VA_ARGS__), -1)

void sf_err_set_place(struct sf_err *err, const char *path, size_t line);

/* Say where the failure was, unless it already says so. Returns -1. */
static inline int sf_err_at(struct sf_err *err, const char *path, size_t line)
{
    sf_err_set_place(err, path, line);
    return -1;
}

/* Put "context: " before the message. */
void sf_err_prefix(struct sf_err *err, const char *context);

#endif
