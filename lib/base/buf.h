/* A growing run of bytes. Start from {0}. */
#ifndef SF_BASE_BUF_H
#define SF_BASE_BUF_H

#include "base/arena.h"

struct sf_buf {
    char *data;
    size_t len;
    size_t capacity;
    /*
     * If set, a buffer that has reached `drain_at` bytes passes them here instead of growing.
     * That is how any writer can feed a file or a digest in constant memory.
     */
    void (*drain)(struct sf_buf *buf, struct sf_str bytes);
    size_t drain_at;
};

void sf_buf_add_slow(struct sf_buf *buf, struct sf_str bytes);

static inline void sf_buf_add(struct sf_buf *buf, struct sf_str bytes)
{
    if (bytes.len >= buf->capacity - buf->len) {
        sf_buf_add_slow(buf, bytes);
    } else if (bytes.len) {
        /* NOLINTNEXTLINE(clang-analyzer-core.NonNullParamChecker): absent text has no length */
        memcpy(buf->data + buf->len, bytes.ptr, bytes.len);
        buf->len += bytes.len;
    }
}

static inline void sf_buf_putc(struct sf_buf *buf, char byte)
{
    sf_buf_add(buf, (struct sf_str){&byte, 1});
}

static inline void sf_buf_puts(struct sf_buf *buf, const char *text)
{
    sf_buf_add(buf, sf_str_of(text));
}

/* Valid until the buffer next changes. */
static inline struct sf_str sf_buf_str(const struct sf_buf *buf)
{
    return (struct sf_str){buf->data ? buf->data : "", buf->len};
}

SF_PRINTF(2, 3) void sf_buf_printf(struct sf_buf *buf, const char *format, ...);
void sf_buf_put_count(struct sf_buf *buf, uint64_t count);

/* Pass what is held to the drain. */
void sf_buf_flush(struct sf_buf *buf);

/* Move the content into `arena`, ended by NUL, and release the buffer. */
struct sf_str sf_buf_finish(struct sf_buf *buf, struct sf_arena *arena);
void sf_buf_release(struct sf_buf *buf);

#endif
