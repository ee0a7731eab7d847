/* A number's canonical text, which is what Python prints for it. */
#ifndef SF_JSON_NUMBER_H
#define SF_JSON_NUMBER_H

#include "json/json.h"

struct sf_number_text {
    char bytes[32];
};

/* The result points into `number` or `room`. With `by_value`, a whole float reads as an integer. */
struct sf_str sf_number_canonical(const struct sf_json *number, bool by_value,
                                  struct sf_number_text *room);

/* Python's repr of a finite double. */
struct sf_str sf_number_format(double number, struct sf_number_text *room);

#endif
