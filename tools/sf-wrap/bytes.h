/* What a command reads or prints, as JSON: a string, or {"base64":...} if it is not UTF-8. */
#ifndef SF_WRAP_BYTES_H
#define SF_WRAP_BYTES_H

#include "json/json.h"

const struct sf_json *bytes_to_json(struct sf_arena *arena, struct sf_str bytes);

/* Undo that. A value that another client recorded is written as a line of JSON; null as nothing. */
void bytes_write(struct sf_buf *out, const struct sf_json *value, struct sf_arena *arena);

#endif
