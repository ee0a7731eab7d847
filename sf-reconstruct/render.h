/* A system for people: as text, or as the source of a drawing. */
#ifndef SF_RECONSTRUCT_RENDER_H
#define SF_RECONSTRUCT_RENDER_H

#include "json/json.h"

void render_text(struct sf_buf *out, const struct sf_json *system, struct sf_arena *arena);
void render_dot(struct sf_buf *out, const struct sf_json *system, struct sf_arena *arena);
void render_mermaid(struct sf_buf *out, const struct sf_json *system, struct sf_arena *arena);

#endif
