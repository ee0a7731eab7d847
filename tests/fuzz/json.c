/* The parser, the writer and the redactor, on one value. */
#include "base/utf8.h"
#include "fuzz.h"
#include "redact/redact.h"
#include "json/parse.h"

/* A string is written from its source or from its text, and the two must agree. */
static void require_same_escaping(struct sf_arena *arena, const struct sf_json *value)
{
    if (value->type == SF_JSON_STRING) {
        const struct sf_json *rebuilt = sf_json_string(arena, sf_json_text(value));

        REQUIRE(sf_str_equal(sf_json_format(arena, value, SF_JSON_COMPACT),
                             sf_json_format(arena, rebuilt, SF_JSON_COMPACT)));
    }
    SF_EACH_ITEM (item, value)
        require_same_escaping(arena, item);
    SF_EACH_MEMBER (member, value)
        require_same_escaping(arena, member->value);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct sf_str text = text_of(data, size);
    struct sf_json_prefix prefix = {.repairs = true};
    struct sf_arena arena = {0};
    struct sf_err err;
    const struct sf_json *strict = sf_json_parse(&arena, text, &err);
    const struct sf_json *value = sf_json_parse_prefix(&arena, text, &prefix, &err);

    REQUIRE(prefix.used <= size);
    if (strict)
        REQUIRE(value && !prefix.repair_count && sf_json_equal(strict, value));
    if (!value)
        value = sf_json_string(&arena, sf_utf8_repair(&arena, text));
    require_same_escaping(&arena, value);
    require_round_trip(&arena, value);
    for (int level = SF_REDACT_FULL; level <= SF_REDACT_COMPAT; level++) {
        struct sf_redactor redactor = {.level = level};

        require_round_trip(&arena, sf_redact(&redactor, &arena, value));
        sf_redactor_release(&redactor);
    }
    sf_arena_release(&arena);
    return 0;
}
