#include "trace/handoff.h"

#include "base/unicode.h"

struct sf_str sf_role_stem(struct sf_arena *arena, struct sf_str name)
{
    struct sf_str lower = sf_unicode_lowercase(arena, name);
    char *stem = sf_arena_alloc(arena, lower.len);
    size_t len = 0;

    for (size_t i = 0; i < lower.len; i++)
        if (sf_is_alnum(lower.ptr[i]) || (unsigned char)lower.ptr[i] >= 0x80)
            stem[len++] = lower.ptr[i];
    return (struct sf_str){stem, len};
}

struct sf_str sf_handoff_target(struct sf_arena *arena, struct sf_str tool,
                                const struct sf_json *arguments)
{
    static const char *const verbs[] = {"transferto", "transferbackto", "handoffto",
                                        "handoverto", "delegateto",     "routeto"};

    if (!tool.len || !sf_is_one_of(sf_to_lower(tool.ptr[0]), "thdr"))
        return SF_NO_STR;

    struct sf_str target = sf_role_stem(arena, tool);
    for (size_t i = 0; i < SF_COUNT(verbs); i++) {
        if (!sf_str_skip(&target, verbs[i]))
            continue;

        /* Some frameworks have one transfer_to_agent, which takes the name. */
        struct sf_str named = sf_json_text(SF_JSON_FIRST(arguments, "agent_name", "agent"));
        if (named.len && sf_str_is(target, "agent"))
            return sf_role_stem(arena, named);
        return target.len ? target : SF_NO_STR;
    }
    return SF_NO_STR;
}
