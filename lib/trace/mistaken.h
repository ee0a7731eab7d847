/* Recognising what a user piped into the wrong stage. */
#ifndef SF_TRACE_MISTAKEN_H
#define SF_TRACE_MISTAKEN_H

#include "json/json.h"

/* What a record that is no event or manifest seems to be, to follow "this is"; or NULL. */
const char *sf_mistaken_record(const struct sf_json *record);

/* The same for any record, with a plain description if it is nothing we know. */
const char *sf_describe_record(const struct sf_json *record);

#endif
