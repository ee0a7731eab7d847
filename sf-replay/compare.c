#include "compare.h"

#include <stdarg.h>
#include <stdio.h>

#include "compare/difference.h"

bool values_agree(struct sf_redactor *redactor, struct sf_arena *arena,
                  const struct sf_json *recorded, const struct sf_json *live)
{
    recorded = sf_json_or(recorded, &sf_json_null);
    live = sf_json_or(live, &sf_json_null);

    /* Even where the two are plainly equal, the redactor must meet the secrets for later. */
    const struct sf_json *clean = sf_redact(redactor, arena, live);
    if (sf_json_equal(recorded, live) || sf_json_equal(recorded, clean))
        return true;

    const struct sf_json *clean_recorded = sf_redact(redactor, arena, recorded);
    if (sf_json_equal(clean_recorded, sf_redact(redactor, arena, clean)))
        return true;
    /* Stepfork's rules also hit some prose that the full ones spare. */
    return sf_json_equal(recorded,
                         sf_redact(&(struct sf_redactor){.level = SF_REDACT_COMPAT}, arena, live));
}

static size_t count_redactions(struct sf_str text)
{
    size_t count = 0;

    for (size_t at = 0; (at = sf_str_find(text, SF_STR(SF_REDACTED), at)) != SF_NOT_FOUND; at++)
        count++;
    return count;
}

struct mismatch find_mismatch(struct sf_redactor *redactor, struct sf_arena *arena,
                              const struct sf_json *recorded, const struct sf_json *live)
{
    recorded = sf_redact(redactor, arena, sf_json_or(recorded, &sf_json_null));
    live = sf_redact(redactor, arena, sf_json_or(live, &sf_json_null));

    sf_difference_list found = sf_differences(arena, recorded, live, 1);
    struct sf_difference first =
        found.count ? found.items[0]
                    : (struct sf_difference){SF_STR(""), SF_STR("."), recorded, live};
    struct sf_excerpts excerpts = sf_difference_excerpts(arena, &first);

    /* The recorder may have learnt of a secret inside a call that a replay does not run. */
    if (first.actual && count_redactions(excerpts.expected) &&
        count_redactions(sf_json_format(arena, first.expected, SF_JSON_COMPACT)) >
            count_redactions(sf_json_format(arena, first.actual, SF_JSON_COMPACT)))
        excerpts.actual = SF_STR("(not shown, since the recording has a secret here)");
    return (struct mismatch){
        .path = first.jq_path,
        .plain_path = sf_str_or(first.path, SF_STR("$")),
        .expected = excerpts.expected,
        .actual = excerpts.actual,
        .expected_fingerprint = sf_json_fingerprint(recorded),
        .actual_fingerprint = sf_json_fingerprint(live),
    };
}

struct sf_json *divergence(struct sf_arena *arena, const char *code, const char *format, ...)
{
    struct sf_json *record = sf_json_object(arena);
    char message[2048];
    va_list args;

    va_start(args, format);
    vsnprintf(message, sizeof(message), format, args);
    va_end(args);
    sf_json_set_cstring(arena, record, "code", code);
    sf_json_set_cstring(arena, record, "message", message);
    sf_json_set(arena, record, "path", NULL);
    return record;
}

struct sf_json *with_mismatch(struct sf_arena *arena, struct sf_json *record,
                              const struct mismatch *mismatch)
{
    sf_json_set_text(arena, record, "path", mismatch->path);
    sf_json_set_text(arena, record, "expected", mismatch->expected);
    sf_json_set_text(arena, record, "actual", mismatch->actual);
    sf_json_set_cstring(arena, record, "expected_fingerprint", mismatch->expected_fingerprint.hex);
    sf_json_set_cstring(arena, record, "actual_fingerprint", mismatch->actual_fingerprint.hex);
    return record;
}
