/* Filling in the templates of generated programs. */
#ifndef SF_BASE_TEMPLATE_H
#define SF_BASE_TEMPLATE_H

#include "base/buf.h"

/* A list of these ends with {0}. The text goes in as it is, so quote it first. */
struct sf_blank {
    const char *name;
    struct sf_str text;
};

/* Append `template` with each @{name} replaced. What is put in is never searched again. */
void sf_template_fill(struct sf_buf *out, const char *template, const struct sf_blank *blanks);

/* `text`, which must be UTF-8, as a Python string literal on one line. */
void sf_put_python_string(struct sf_buf *out, struct sf_str text);

/* `text` as one word for bash, on one line. */
void sf_put_shell_word(struct sf_buf *out, struct sf_str text);

#endif
