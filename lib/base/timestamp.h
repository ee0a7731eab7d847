/* Points in time, as microseconds since 1970 in UTC. */
#ifndef SF_BASE_TIMESTAMP_H
#define SF_BASE_TIMESTAMP_H

#include "base/arena.h"

#define SF_MICROS_PER_SECOND INT64_C(1000000)

enum sf_time_form {
    SF_TIME_INVALID,
    SF_TIME_NO_ZONE, /* well formed, and read as UTC */
    SF_TIME_ZONED,
};

/* Read YYYY-MM-DD[T ]HH:MM[:SS[.fraction]][Z|+HH:MM], and the variants that Stepfork takes. */
enum sf_time_form sf_time_parse(struct sf_str text, int64_t *micros);

/* Whether the time falls in the years 1 to 9999, which is what can be written. */
bool sf_time_in_range(int64_t micros);

/* YYYY-MM-DDTHH:MM:SS[.ffffff]Z, with no fraction when it is zero. */
struct sf_str sf_time_format(struct sf_arena *arena, int64_t micros);

/* The time to stamp on output: SOURCE_DATE_EPOCH if it is set, else now. */
int64_t sf_time_stamp(void);

/* A clock for durations, which never goes back. */
int64_t sf_time_monotonic(void);

#endif
