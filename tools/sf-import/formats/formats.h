/* The first step: each format's reader turns its records into neutral spans. */
#ifndef SF_IMPORT_FORMATS_H
#define SF_IMPORT_FORMATS_H

#include "../span.h"
#include "../values.h"

struct reading {
    struct sf_arena *arena;
    span_list spans;
    bool is_whole;  /* they are one trace, complete; else more of their traces may come later */
    size_t ordinal; /* of the record in the whole input, for a format that has no ids */
};

struct format {
    const char *name;
    bool (*recognizes)(const struct sf_json *record);
    void (*read)(const struct sf_json *record, struct reading *reading);
};

/* A new format is one file that defines such a struct, and a line in formats.c. */
extern const struct format langfuse_format, mlflow_format, agents_sdk_format, langsmith_format,
    braintrust_format, otel_format, chat_format;

/* NULL if there is no such format. */
const struct format *format_named(const char *name);
const struct format *format_of(const struct sf_json *record);

/* Their names, joined by commas. */
const char *format_names(struct sf_arena *arena);

/* Whether a record is one message of a transcript, or one item of the Responses API. */
bool chat_is_message(const struct sf_json *record);

/* One span of a flat OpenTelemetry dump. MLflow's have the same shape. */
struct span otel_read_span(const struct sf_json *record, struct sf_arena *arena);

#endif
