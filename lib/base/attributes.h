/* Compiler annotations and the smallest helpers, shared by every layer. */
#ifndef SF_BASE_ATTRIBUTES_H
#define SF_BASE_ATTRIBUTES_H

#define SF_MUST_USE __attribute__((warn_unused_result))
#define SF_ALWAYS_INLINE inline __attribute__((always_inline))
#define SF_NEVER_NULL __attribute__((returns_nonnull))
#define SF_PRINTF(format_at, first_at) __attribute__((format(printf, format_at, first_at)))

#define SF_COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define SF_MIN(a, b) ((a) < (b) ? (a) : (b))
#define SF_MAX(a, b) ((a) > (b) ? (a) : (b))

#endif
