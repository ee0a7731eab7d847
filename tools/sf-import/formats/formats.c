#include "formats.h"

/* The more particular come first. */
static const struct format *const formats[] = {
    &agents_sdk_format, &mlflow_format, &braintrust_format, &langsmith_format,
    &langfuse_format,   &otel_format,   &chat_format,
};

const struct format *format_named(const char *name)
{
    for (size_t i = 0; i < SF_COUNT(formats); i++)
        if (strcmp(formats[i]->name, name) == 0)
            return formats[i];
    return NULL;
}

const struct format *format_of(const struct sf_json *record)
{
    for (size_t i = 0; i < SF_COUNT(formats); i++)
        if (formats[i]->recognizes(record))
            return formats[i];
    return NULL;
}

const char *format_names(struct sf_arena *arena)
{
    struct sf_buf names = {0};

    for (size_t i = 0; i < SF_COUNT(formats); i++)
        sf_buf_printf(&names, "%s%s", i ? ", " : "", formats[i]->name);
    return sf_buf_finish(&names, arena).ptr;
}
