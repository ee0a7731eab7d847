#include "trace/print.h"

void sf_print_manifest(struct sf_buf *out, const struct sf_manifest *manifest)
{
    struct sf_arena arena = {0};

    sf_json_write_line(out, sf_manifest_to_json(manifest, &arena));
    sf_arena_release(&arena);
}

void sf_print_event_source(struct sf_buf *out, const struct sf_event *event)
{
    if (event->text.ptr)
        sf_buf_add(out, event->text);
    else
        sf_json_write(out, event->record, SF_JSON_COMPACT);
    sf_buf_putc(out, '\n');
}
