/* The little that a unit test needs. */
#ifndef SF_TESTS_CHECK_H
#define SF_TESTS_CHECK_H

#include <stdbool.h>
#include <stdio.h>

static int checks_passed;
static int checks_failed;

static inline void check_that(bool holds, const char *text, const char *file, int line)
{
    checks_passed += holds;
    checks_failed += !holds;
    if (!holds && checks_failed <= 20)
        fprintf(stderr, "%s:%d: not true: %s\n", file, line, text);
}

#define CHECK(condition) check_that(condition, #condition, __FILE__, __LINE__)

static inline int check_summary(const char *name)
{
    printf("%s: %d passed, %d failed\n", name, checks_passed, checks_failed);
    return checks_failed || !checks_passed;
}

#endif
