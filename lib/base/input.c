#include "base/input.h"

#include <errno.h>
#include <poll.h>
#include <unistd.h>

#include "base/utf8.h"

enum {
    FIRST_CAPACITY = 16 * 1024, /* most files and connections are small */
    USUAL_CAPACITY = 256 * 1024,
    PAUSE_MS = 20,
};

ssize_t sf_read_some(int fd, char *bytes, size_t size, struct sf_err *err)
{
    for (;;) {
        ssize_t count = read(fd, bytes, size);

        if (count >= 0)
            return count;
        if (errno == ECONNRESET)
            return 0;
        if (errno == EAGAIN)
            poll(&(struct pollfd){.fd = fd, .events = POLLIN}, 1, -1);
        else if (errno != EINTR)
            return sf_invalid(err, "unreadable", "cannot read: %s", strerror(errno));
    }
}

ssize_t sf_read_from_text(void *text, char *bytes, size_t size, struct sf_err *err)
{
    struct sf_str *rest = text;

    (void)err;
    size = SF_MIN(size, rest->len);
    if (size)
        memcpy(bytes, rest->ptr, size);
    *rest = sf_str_from(*rest, size);
    return (ssize_t)size;
}

static void make_room(struct sf_input *in, size_t room)
{
    size_t held = in->end - in->start;
    size_t capacity = in->bytes_read < FIRST_CAPACITY ? FIRST_CAPACITY : USUAL_CAPACITY;

    if (in->start && (!held || in->capacity - in->end < in->capacity / 2)) {
        memmove(in->data, in->data + in->start, held);
        in->start = 0;
        in->end = held;
    }
    if (in->capacity - in->end < room)
        capacity = SF_MAX(capacity, SF_MAX(SF_MIN(in->end * 2, SF_RECORD_LIMIT), in->end + room));
    if (capacity > in->capacity) {
        in->data = sf_memory_resize(in->data, capacity, 1);
        in->capacity = capacity;
    }
}

/* Wait for a third byte only if the first could begin a mark. */
static void detect_encoding(struct sf_input *in)
{
    struct sf_str window = sf_input_window(in);

    if (!in->is_exact && window.len < 3 && !in->at_end && (unsigned char)window.ptr[0] >= 0xEF)
        return;
    in->encoding = SF_UTF8;
    if (in->is_exact)
        return;
    if (sf_str_skip(&window, "\xFF\xFE"))
        in->encoding = SF_UTF16_LE;
    else if (sf_str_skip(&window, "\xFE\xFF"))
        in->encoding = SF_UTF16_BE;
    else
        sf_str_skip(&window, "\xEF\xBB\xBF");
    in->start = in->end - window.len;
    in->searched = 0;
}

static uint32_t unit_at(const struct sf_input *in, size_t at)
{
    const unsigned char *bytes = (const unsigned char *)in->undecoded.data + at;

    return in->encoding == SF_UTF16_LE ? bytes[0] | (uint32_t)bytes[1] << 8
                                       : bytes[1] | (uint32_t)bytes[0] << 8;
}

/* Replace the window's last `fresh` bytes by their UTF-8. A split character waits for its rest. */
static int convert_utf16(struct sf_input *in, size_t fresh, struct sf_err *err)
{
    struct sf_buf *raw = &in->undecoded;
    size_t at = 0;

    in->end -= fresh;
    sf_buf_add(raw, (struct sf_str){in->data + in->end, fresh});
    make_room(in, raw->len * 2);
    for (; at + 2 <= raw->len; at += 2) {
        uint32_t code = unit_at(in, at);

        if (sf_is_high_surrogate(code) && at + 4 > raw->len)
            break;
        if (sf_is_high_surrogate(code) && sf_is_low_surrogate(unit_at(in, at + 2))) {
            at += 2;
            code = sf_join_surrogates(code, unit_at(in, at));
        }
        in->end += sf_utf8_encode(code, in->data + in->end);
    }
    raw->len -= at;
    if (raw->len)
        memmove(raw->data, raw->data + at, raw->len);
    if (in->at_end && raw->len)
        return sf_invalid(err, "invalid_json", "invalid JSON: UTF-16 text ends inside a character");
    return 0;
}

int sf_input_fill(struct sf_input *in, struct sf_err *err)
{
    if (in->end - in->start > SF_RECORD_LIMIT)
        return sf_invalid(err, "record_too_large", "a record is larger than the limit of 256 MiB");
    if (in->flush && sf_output_flush(in->flush, err) < 0)
        return -1;
    make_room(in, 4096);

    char *room = in->data + in->end;
    size_t size = SF_MIN(in->capacity - in->end, (size_t)USUAL_CAPACITY * 4);
    ssize_t count =
        in->read ? in->read(in->source, room, size, err) : sf_read_some(in->fd, room, size, err);
    if (count < 0)
        return -1;

    size_t fresh = (size_t)count;
    in->at_end = fresh == 0;
    in->end += fresh;
    in->bytes_read += fresh;
    if (in->encoding == SF_ENCODING_UNKNOWN) {
        detect_encoding(in);
        fresh = in->end - in->start;
    }
    if (in->encoding == SF_UTF16_LE || in->encoding == SF_UTF16_BE)
        return convert_utf16(in, fresh, err);
    return 0;
}

int sf_input_widen(struct sf_input *in, struct sf_err *err)
{
    size_t goal = SF_MIN(sf_input_window(in).len * 2, SF_RECORD_LIMIT);
    struct pollfd more = {.fd = in->fd, .events = POLLIN};

    do {
        if (sf_input_fill(in, err) < 0)
            return -1;
    } while (!in->at_end && sf_input_window(in).len < goal && poll(&more, 1, PAUSE_MS) > 0);
    return 0;
}

struct sf_str sf_input_buffered_line(struct sf_input *in)
{
    struct sf_str window = sf_input_window(in);
    const char *newline = memchr(window.ptr + in->searched, '\n', window.len - in->searched);

    in->searched = newline ? (size_t)(newline - window.ptr) : window.len;
    return newline ? sf_str_slice(window, 0, in->searched + 1) : SF_NO_STR;
}

int sf_input_peek_line(struct sf_input *in, struct sf_str *line, struct sf_err *err)
{
    while (!(*line = sf_input_buffered_line(in)).ptr) {
        if (in->at_end) {
            *line = sf_input_window(in);
            return line->len > 0;
        }
        if (sf_input_fill(in, err) < 0)
            return -1;
    }
    return 1;
}

int sf_input_take_lines(struct sf_input *in, struct sf_buf *room, struct sf_str *lines,
                        struct sf_err *err)
{
    while (!in->at_end && !sf_input_buffered_line(in).ptr)
        if (sf_input_fill(in, err) < 0)
            return -1;

    struct sf_str window = sf_input_window(in);
    const char *newline = in->at_end ? NULL : memrchr(window.ptr, '\n', window.len);
    struct sf_buf spare = *room;

    *lines = newline ? sf_str_slice(window, 0, (size_t)(newline - window.ptr) + 1) : window;
    *room = (struct sf_buf){.data = in->data, .capacity = in->capacity};
    sf_buf_add(&spare, sf_str_from(window, lines->len));
    in->data = spare.data;
    in->capacity = spare.capacity;
    in->start = 0;
    in->end = in->searched = spare.len;
    return 0;
}

int sf_input_rewind(struct sf_input *in, uint64_t offset, struct sf_err *err)
{
    if (lseek(in->fd, -(off_t)(in->bytes_read - offset), SEEK_CUR) < 0)
        return sf_invalid(err, "unreadable", "cannot read: %s", strerror(errno));
    in->bytes_read = offset;
    in->start = in->end = in->searched = 0;
    in->at_end = false;
    return 0;
}

int sf_input_read_all(struct sf_input *in, struct sf_err *err)
{
    while (!in->at_end)
        if (sf_input_fill(in, err) < 0)
            return -1;
    return 0;
}

void sf_input_release(struct sf_input *in)
{
    free(in->data);
    in->data = NULL;
    sf_buf_release(&in->undecoded);
}
