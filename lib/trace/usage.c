#include "trace/usage.h"

/* Some exports give counts as strings, or as floats with no fraction. */
static int64_t count_of(const struct sf_json *value)
{
    struct sf_arena arena = {0};

    if (sf_json_is(value, SF_JSON_STRING))
        value = sf_json_parse(&arena, sf_json_text(value), NULL);

    double count = sf_json_is_number(value) ? sf_json_to_double(value) : -1;
    sf_arena_release(&arena);
    return count >= 0 && count < 0x1p40 && count == (double)(int64_t)count ? (int64_t)count : -1;
}

static struct sf_usage usage_from(const struct sf_json *prompt, const struct sf_json *completion,
                                  const struct sf_json *total)
{
    struct sf_usage usage = {count_of(prompt), count_of(completion), count_of(total)};

    if (usage.total < 0 && usage.prompt >= 0 && usage.completion >= 0)
        usage.total = usage.prompt + usage.completion;
    return usage;
}

struct sf_usage sf_usage_read(const struct sf_json *counts)
{
    return usage_from(SF_JSON_FIRST(counts, "prompt_tokens", "input_tokens", "input",
                                    "promptTokens", "promptTokenCount", "prompt_token_count"),
                      SF_JSON_FIRST(counts, "completion_tokens", "output_tokens", "output",
                                    "completionTokens", "candidatesTokenCount",
                                    "candidates_token_count"),
                      SF_JSON_FIRST(counts, "total_tokens", "total", "tokens", "totalTokens",
                                    "totalTokenCount", "total_token_count"));
}

struct sf_usage sf_usage_of(const struct sf_event *response)
{
    struct sf_usage own =
        usage_from(response->prompt_tokens, response->completion_tokens, response->total_tokens);

    if (own.prompt >= 0 || own.completion >= 0 || own.total >= 0)
        return own;
    return sf_usage_read(SF_JSON_FIRST(response->output, "usage", "usage_metadata", "usageMetadata",
                                       "generations.0.message.usage_metadata",
                                       "llm_output.token_usage"));
}
