/* Reports for people. Trace text in them must stay text, whatever it holds. */
#ifndef SF_BASE_TEXT_H
#define SF_BASE_TEXT_H

#include "base/buf.h"

/* Format one line, escape whatever in it could steer a terminal, and end it. */
SF_PRINTF(2, 3) void sf_text_line(struct sf_buf *out, const char *format, ...);

/* The same for each line of `text`, after `indent` spaces. */
void sf_text_block(struct sf_buf *out, int indent, struct sf_str text);

/* "s" unless there is one. */
static inline const char *sf_plural(size_t count)
{
    return count == 1 ? "" : "s";
}

#endif
