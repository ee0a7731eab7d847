/* The files of a .sftrace folder. */
#ifndef SF_TRACE_BUNDLE_H
#define SF_TRACE_BUNDLE_H

#include "json/json.h"

#define SF_BUNDLE_SUFFIX ".sftrace"

/* integrity.json holds the digests of the three before it, which every bundle has. */
enum sf_bundle_file {
    SF_MANIFEST_FILE,
    SF_EVENTS_FILE,
    SF_REDACTIONS_FILE,
    SF_INTEGRITY_FILE,
    SF_SIGNATURE_FILE, /* covers integrity.json */
};

/* Their names, ending with NULL. */
extern const char *const sf_bundle_files[];

bool sf_has_bundle_suffix(const char *path);

/* Open a bundle's file for reading. Anything but a plain file is refused, links above all. */
SF_MUST_USE int sf_bundle_open_file(const char *path, struct sf_err *err);

/* All the bytes of one of its files, into `arena`. Without `is_exact`, as UTF-8 with no mark. */
SF_MUST_USE int sf_bundle_read_file(struct sf_arena *arena, const char *path, bool is_exact,
                                    struct sf_str *text, struct sf_err *err);

/* Whether `bundle` has that file, of whatever kind. */
bool sf_bundle_has_file(const char *bundle, enum sf_bundle_file file);

/* Parse one of its .json files into `arena`. With `is_exact`, a byte order mark is an error. */
const struct sf_json *sf_bundle_read_json(struct sf_arena *arena, const char *path, bool is_exact,
                                          struct sf_err *err);

#endif
