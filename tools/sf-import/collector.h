/* Sorting records into traces. A whole trace goes on at once; loose spans wait for the input's end.
 */
#ifndef SF_IMPORT_COLLECTOR_H
#define SF_IMPORT_COLLECTOR_H

#include "formats/formats.h"
#include "importer.h"

/* Set the first two, leave the rest zero, and release the arena. */
struct collector {
    struct importer *importer;
    const struct format *format; /* NULL to recognise each record */

    struct sf_arena arena;
    struct sf_map loose; /* by trace id */
    size_t ordinal;
};

/* A record, or a page that lists records. One of no known format is named and counted as bad. */
SF_MUST_USE int collector_take(struct collector *collector, const struct sf_json *record,
                               struct origin origin, struct sf_arena *scratch, struct sf_err *err);

/* Hand on the traces that came in pieces, in the order that each was first met. */
SF_MUST_USE int collector_finish(struct collector *collector, struct sf_err *err);

#endif
