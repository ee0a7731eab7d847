#include "noise/mask.h"

#include <regex.h>

#include "base/utf8.h"

#define HEX "[0-9a-fA-F]"
#define DATE "\\d{4}-\\d\\d-\\d\\d"
#define TIME "\\d\\d:\\d\\d(:\\d\\d([.,]\\d+)?)?"
#define ZONE "(Z| ?(UTC|GMT))?( ?[+-]\\d\\d:?\\d\\d)?"
#define DAY "(Mon|Tue|Wed|Thu|Fri|Sat|Sun)"
#define MONTH "(Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)"

const char *const sf_mask_names[] = {"uuid", "timestamp", "date", NULL};

static const char *const named_patterns[] = {
    HEX "{8}(-" HEX "{4}){3}-" HEX "{12}",
    /* ISO 8601; HTTP and mail; JavaScript's Date; ctime and date(1). */
    DATE "[T ]" TIME ZONE "|" DAY ", \\d\\d? " MONTH " \\d{4} " TIME ZONE "|" DAY " " MONTH
         " \\d\\d \\d{4} " TIME ZONE "|" DAY " " MONTH "  ?\\d\\d? " TIME "( [A-Z]{2,5})? \\d{4}",
    DATE,
};

struct sf_mask {
    regex_t pattern;
    const char *blank;
};

static const char *class_of(char letter)
{
    switch (sf_to_lower(letter)) {
    case 'd':
        return "0-9";
    case 's':
        return "[:space:]";
    case 'w':
        return "[:alnum:]_";
    default:
        return NULL;
    }
}

/* `*rest` starts after a backslash. */
static void put_escape(struct sf_buf *out, struct sf_str *rest, bool is_in_brackets)
{
    char letter = rest->ptr[0];
    const char *class = class_of(letter);

    *rest = sf_str_from(*rest, 1);
    if (class && !is_in_brackets)
        sf_buf_printf(out, "[%s%s]", sf_is_upper(letter) ? "^" : "", class);
    else if (class && sf_is_lower(letter))
        sf_buf_puts(out, class);
    else if (letter == 'n' || letter == 't')
        sf_buf_putc(out, letter == 'n' ? '\n' : '\t');
    else
        sf_buf_printf(out, is_in_brackets ? "[.%c.]" : "\\%c", letter);
}

/* Perl's habits that POSIX can spell. NULL for a lazy repeat, which POSIX would read as greedy. */
static const char *to_posix(struct sf_arena *arena, struct sf_str rest)
{
    struct sf_buf out = {0};
    bool is_in_brackets = false;
    bool is_lazy = false;

    while (rest.len) {
        size_t len = 1;

        if (rest.len > 1 && sf_str_skip(&rest, "\\")) {
            put_escape(&out, &rest, is_in_brackets);
            continue;
        }
        if (!is_in_brackets && sf_str_skip(&rest, "(?:")) {
            sf_buf_putc(&out, '(');
            continue;
        }
        if (is_in_brackets && sf_str_starts(rest, "[:") && sf_str_contains(rest, ":]"))
            len = sf_str_find(rest, SF_STR(":]"), 0) + 2;
        else if (sf_is_one_of(rest.ptr[0], "[]"))
            is_in_brackets = rest.ptr[0] == '[';
        is_lazy |= !is_in_brackets && (sf_str_starts(rest, "*?") || sf_str_starts(rest, "+?"));
        sf_buf_add(&out, sf_str_slice(rest, 0, len));
        rest = sf_str_from(rest, len);
    }

    const char *posix = sf_buf_finish(&out, arena).ptr;
    return is_lazy ? NULL : posix;
}

struct sf_mask *sf_mask_compile(const char *source, struct sf_err *err)
{
    struct sf_mask *mask = sf_memory_zeroed(1, sizeof(*mask));
    struct sf_arena arena = {0};
    int named = sf_str_index(sf_str_of(source), sf_mask_names);
    const char *posix = to_posix(&arena, sf_str_of(named < 0 ? source : named_patterns[named]));
    int cause = posix ? regcomp(&mask->pattern, posix, REG_EXTENDED | REG_NEWLINE) : REG_BADRPT;
    char reason[200] = "a repeat cannot be lazy; use a class such as [^ ]*";

    sf_arena_release(&arena);
    mask->blank = named < 0 ? "masked" : sf_mask_names[named];
    if (!cause)
        return mask;
    if (posix)
        regerror(cause, &mask->pattern, reason, sizeof(reason));
    sf_err_set(err, SF_EXIT_INVALID, "invalid_expression",
               "--mask '%s' is not a POSIX extended pattern: %s", source, reason);
    free(mask);
    return NULL;
}

void sf_mask_free(struct sf_mask *mask)
{
    if (mask)
        regfree(&mask->pattern);
    free(mask);
}

struct sf_str sf_mask_apply(const struct sf_mask *mask, struct sf_arena *arena, struct sf_str text)
{
    const char *ended = sf_arena_copy(arena, text).ptr;
    struct sf_buf out = {0};
    size_t copied = 0;

    for (size_t at = 0; at < text.len;) {
        regmatch_t found = {.rm_so = (regoff_t)at, .rm_eo = (regoff_t)text.len};

        if (regexec(&mask->pattern, ended, 1, &found, REG_STARTEND) != 0)
            break;
        at = (size_t)found.rm_eo + (found.rm_eo == found.rm_so);
        if (found.rm_eo == found.rm_so)
            continue;
        sf_buf_add(&out, sf_str_slice(text, copied, (size_t)found.rm_so));
        sf_buf_printf(&out, "<%s>", mask->blank);
        copied = at;
    }
    if (!copied)
        return text;
    sf_buf_add(&out, sf_str_from(text, copied));
    return sf_utf8_repair(arena, sf_buf_finish(&out, arena));
}
