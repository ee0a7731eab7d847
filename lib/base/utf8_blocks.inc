/*
 * Checking UTF-8 a block at a time. utf8.c includes this once for each width of vector, with
 * LANES as the vector's type, TARGET as the attribute that allows it, and NAME to tell them apart.
 */
TARGET static inline LANES NAME(load)(const char *bytes)
{
    LANES loaded;

    memcpy(&loaded, bytes, sizeof(loaded));
    return loaded;
}

TARGET static inline bool NAME(any)(LANES flags)
{
    uint64_t words[sizeof(flags) / 8];
    uint64_t all = 0;

    memcpy(words, &flags, sizeof(flags));
    for (size_t i = 0; i < SF_COUNT(words); i++)
        all |= words[i];
    return all != 0;
}

/* Flag each byte that cannot follow the three before it. */
TARGET static SF_ALWAYS_INLINE LANES NAME(faults)(const char *bytes)
{
    LANES byte = NAME(load)(bytes);
    LANES before = NAME(load)(bytes - 1);
    LANES due = (LANES)((before >= 0xC0) | (NAME(load)(bytes - 2) >= 0xE0) |
                        (NAME(load)(bytes - 3) >= 0xF0));
    LANES misplaced = due ^ (LANES)((byte & 0xC0) == 0x80);
    LANES never_used = (LANES)(((byte & 0xFE) == 0xC0) | (byte >= 0xF5));
    LANES overlong =
        (LANES)(((before == 0xE0) & (byte < 0xA0)) | ((before == 0xF0) & (byte < 0x90)));
    LANES too_high =
        (LANES)(((before == 0xED) & (byte >= 0xA0)) | ((before == 0xF4) & (byte >= 0x90)));

    return misplaced | never_used | overlong | too_high;
}

/* The start of the first block of 64 bytes, from `at` on, that has a fault or is not whole. */
TARGET static size_t NAME(skip_blocks)(struct sf_str text, size_t at)
{
    for (; at + 64 <= text.len; at += 64) {
        const char *block = text.ptr + at;
        LANES all = NAME(load)(block - 3);
        LANES faults = {0};

        for (size_t i = 0; i < 64; i += sizeof(LANES))
            all |= NAME(load)(block + i);
        if (!NAME(any)(all & 0x80))
            continue;
        for (size_t i = 0; i < 64; i += sizeof(LANES))
            faults |= NAME(faults)(block + i);
        if (NAME(any)(faults))
            break;
    }
    return at;
}

#undef LANES
#undef TARGET
#undef NAME
