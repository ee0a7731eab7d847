#include "sse.h"

static void end_frame(struct sse_reader *reader, struct sf_arena *arena)
{
    struct sf_str text = sf_arena_copy(arena, sf_str_trim(sf_buf_str(&reader->data)));

    if (text.len)
        SF_PUSH(arena, &reader->frames,
                (struct frame){reader->event, text, sf_json_parse(arena, text, NULL)});
    reader->data.len = 0;
    reader->event = SF_NO_STR;
}

static void end_line(struct sse_reader *reader, struct sf_arena *arena)
{
    struct sf_str line = sf_buf_str(&reader->line);

    sf_str_skip(&line, "\xEF\xBB\xBF");
    if (!line.len) {
        end_frame(reader, arena);
    } else if (sf_str_skip(&line, "event:")) {
        reader->event = sf_arena_copy(arena, sf_str_trim(line));
    } else if (sf_str_skip(&line, "data:")) {
        sf_buf_add(&reader->data, line);
        sf_buf_putc(&reader->data, '\n');
    }
    reader->line.len = 0;
}

void sse_feed(struct sse_reader *reader, struct sf_arena *arena, struct sf_str bytes)
{
    while (bytes.len) {
        size_t end = 0;

        if (reader->follows_cr)
            sf_str_skip(&bytes, "\n");
        while (end < bytes.len && bytes.ptr[end] != '\n' && bytes.ptr[end] != '\r')
            end++;
        sf_buf_add(&reader->line, sf_str_slice(bytes, 0, end));
        reader->follows_cr = end < bytes.len && bytes.ptr[end] == '\r';
        if (end < bytes.len)
            end_line(reader, arena);
        bytes = sf_str_from(bytes, end + 1);
    }
}

void sse_release(struct sse_reader *reader)
{
    sf_buf_release(&reader->line);
    sf_buf_release(&reader->data);
}

void sse_put(struct sf_buf *out, struct sf_str event, const struct sf_json *value)
{
    struct sf_str name = sf_str_cut(&event, '\n');

    if (name.len)
        sf_buf_printf(out, "event: %.*s\n", SF_FMT(name));
    sf_buf_puts(out, "data: ");
    sf_json_write_line(out, value);
    sf_buf_putc(out, '\n');
}

void sse_put_typed(struct sf_buf *out, const struct sf_json *value)
{
    sse_put(out, sf_json_get_text(value, "type"), value);
}
