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

/* What has been read of a bundle's files, exactly as stored. A file not yet read is absent. */
struct sf_bundle_files {
    struct sf_str bytes[SF_INTEGRITY_FILE + 1];
    bool is_loaded; /* all of them, so an absent integrity.json does not exist */
};

/* Load nothing, unless `path` is a bundle of small plain files. Any thread may call this. */
struct sf_bundle_files sf_bundle_load_if_small(struct sf_arena *arena, const char *path);

bool sf_has_bundle_suffix(const char *path);

/* Open a bundle's file for reading. Anything but a plain file is refused, links above all. */
SF_MUST_USE int sf_bundle_open_file(const char *path, struct sf_err *err);

/* All the bytes of one of its files, into `arena`, unless `*text` already holds them. */
SF_MUST_USE int sf_bundle_read_file(struct sf_arena *arena, const char *path, struct sf_str *text,
                                    struct sf_err *err);

/* Whether `bundle` has that file, of whatever kind. */
bool sf_bundle_has_file(const char *bundle, enum sf_bundle_file file);

#endif
