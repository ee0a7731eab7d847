/* Recognising what a user piped into the wrong stage. */
#ifndef SF_TRACE_MISTAKEN_H
#define SF_TRACE_MISTAKEN_H

#include "json/json.h"

/* Whether it is meant as a manifest or an event, be it a good one or not. */
bool sf_is_run_record(const struct sf_json *record);

/* What a record that is no event or manifest seems to be, to follow "this is"; or NULL. */
const char *sf_mistaken_record(const struct sf_json *record);

/* The same for any record, with a plain description if it is nothing we know. */
const char *sf_describe_record(const struct sf_json *record);

#endif
