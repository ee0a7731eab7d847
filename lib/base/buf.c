#include "base/buf.h"

#include <stdarg.h>
#include <stdio.h>

void sf_buf_add_slow(struct sf_buf *buf, struct sf_str bytes)
{
    /* An empty buffer holds no memory, so its owner need not release it. */
    if (!bytes.len)
        return;
    if (buf->drain && buf->len + bytes.len >= buf->drain_at) {
        sf_buf_flush(buf);
        if (bytes.len >= buf->drain_at) {
            buf->drain(buf, bytes);
            return;
        }
    }
    if (bytes.len >= buf->capacity - buf->len) {
        buf->capacity = SF_MAX(buf->capacity * 2, buf->len + bytes.len + 256);
        buf->data = sf_memory_resize(buf->data, buf->capacity, 1);
    }
    memcpy(buf->data + buf->len, bytes.ptr, bytes.len);
    buf->len += bytes.len;
}

void sf_buf_printf(struct sf_buf *buf, const char *format, ...)
{
    char *text;
    va_list args;

    va_start(args, format);
    int len = vasprintf(&text, format, args);
    va_end(args);
    if (len < 0)
        sf_memory_exhausted();
    sf_buf_add(buf, (struct sf_str){text, (size_t)len});
    free(text);
}

void sf_buf_put_count(struct sf_buf *buf, uint64_t count)
{
    char digits[20];
    size_t at = sizeof(digits);

    do {
        digits[--at] = (char)('0' + count % 10);
        count /= 10;
    } while (count);
    sf_buf_add(buf, (struct sf_str){digits + at, sizeof(digits) - at});
}

void sf_buf_flush(struct sf_buf *buf)
{
    if (buf->len)
        buf->drain(buf, sf_buf_str(buf));
    buf->len = 0;
}

struct sf_str sf_buf_finish(struct sf_buf *buf, struct sf_arena *arena)
{
    struct sf_str text = sf_arena_copy(arena, sf_buf_str(buf));

    sf_buf_release(buf);
    return text;
}

void sf_buf_release(struct sf_buf *buf)
{
    free(buf->data);
    buf->data = NULL;
    buf->len = buf->capacity = 0;
}
