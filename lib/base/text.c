#include "base/text.h"

#include <stdarg.h>
#include <stdio.h>

#include "base/unicode.h"

void sf_text_line(struct sf_buf *out, const char *format, ...)
{
    char *line;
    va_list args;

    va_start(args, format);
    int len = vasprintf(&line, format, args);
    va_end(args);
    if (len < 0)
        sf_memory_exhausted();
    sf_put_printable(out, (struct sf_str){line, (size_t)len});
    sf_buf_putc(out, '\n');
    free(line);
}

void sf_text_block(struct sf_buf *out, int indent, struct sf_str text)
{
    while (text.len) {
        struct sf_str line = sf_str_cut(&text, '\n');

        sf_buf_printf(out, "%*s", line.len ? indent : 0, "");
        sf_put_printable(out, line);
        sf_buf_putc(out, '\n');
    }
}
