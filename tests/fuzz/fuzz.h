/* What the fuzz targets share. */
#ifndef SF_TESTS_FUZZ_H
#define SF_TESTS_FUZZ_H

#include "json/json.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Unlike assert, it cannot be compiled out. */
#define REQUIRE(condition) ((condition) ? (void)0 : abort())

static inline struct sf_str text_of(const uint8_t *data, size_t size)
{
    return (struct sf_str){size ? (const char *)data : "", size};
}

/* However a value was made, it must be written as JSON that reads back the same. */
static inline void require_round_trip(struct sf_arena *arena, const struct sf_json *value)
{
    if (sf_json_depth(value) > SF_JSON_DEPTH_LIMIT)
        return;

    struct sf_str canonical = sf_json_format(arena, value, SF_JSON_CANONICAL);
    for (int style = SF_JSON_COMPACT; style <= SF_JSON_CANONICAL; style++) {
        const struct sf_json *again =
            sf_json_parse(arena, sf_json_format(arena, value, style), NULL);

        REQUIRE(again && sf_json_equal(value, again));
        REQUIRE(sf_str_equal(sf_json_format(arena, again, SF_JSON_CANONICAL), canonical));
    }
}

#endif
