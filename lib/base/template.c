#include "base/template.h"

#include <assert.h>

#include "base/unicode.h"

void sf_template_fill(struct sf_buf *out, const char *template, const struct sf_blank *blanks)
{
    struct sf_str rest = sf_str_of(template);

    for (size_t at; (at = sf_str_find(rest, SF_STR("@{"), 0)) != SF_NOT_FOUND;) {
        const struct sf_blank *blank = blanks;

        sf_buf_add(out, sf_str_slice(rest, 0, at));
        rest = sf_str_from(rest, at + 2);

        struct sf_str name = sf_str_cut(&rest, '}');
        while (blank->name && !sf_str_is(name, blank->name))
            blank++;
        assert(blank->name);
        sf_buf_add(out, blank->text);
    }
    sf_buf_add(out, rest);
}

void sf_put_python_string(struct sf_buf *out, struct sf_str text)
{
    /* JSON reads better between single quotes. */
    char quote = sf_str_contains(text, "\"") && !sf_str_contains(text, "'") ? '\'' : '"';
    struct sf_buf escaped = {0};

    for (size_t i = 0; i < text.len; i++) {
        if (text.ptr[i] == quote || text.ptr[i] == '\\')
            sf_buf_putc(&escaped, '\\');
        sf_buf_putc(&escaped, text.ptr[i]);
    }
    sf_buf_putc(out, quote);
    sf_put_printable(out, sf_buf_str(&escaped)); /* its escapes are Python's too */
    sf_buf_putc(out, quote);
    sf_buf_release(&escaped);
}

void sf_put_shell_word(struct sf_buf *out, struct sf_str text)
{
    sf_buf_putc(out, '\'');
    for (size_t i = 0; i < text.len; i++) {
        unsigned char byte = (unsigned char)text.ptr[i];

        if (byte == '\'')
            sf_buf_puts(out, "'\\''");
        else if (byte < 0x20 || byte == 0x7F)
            sf_buf_printf(out, "'$'\\x%02x''", byte);
        else
            sf_buf_putc(out, text.ptr[i]);
    }
    sf_buf_putc(out, '\'');
}
