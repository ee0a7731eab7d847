#include "base/timestamp.h"

#include <time.h>

static SF_ALWAYS_INLINE bool take_char(struct sf_str *text, const char *set)
{
    if (!text->len || !sf_is_one_of(text->ptr[0], set))
        return false;
    *text = sf_str_from(*text, 1);
    return true;
}

static SF_ALWAYS_INLINE bool take_number(struct sf_str *text, size_t digits, int most, int *number)
{
    *number = 0;
    for (size_t i = 0; i < digits; i++) {
        if (i >= text->len || !sf_is_digit(text->ptr[i]))
            return false;
        *number = *number * 10 + (text->ptr[i] - '0');
    }
    *text = sf_str_from(*text, digits);
    return *number <= most;
}

static bool take_date(struct sf_str *text, int64_t *days_since_1970)
{
    static const int month_days[] = {31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
    int year;
    int month;
    int day;

    if (!take_number(text, 4, 9999, &year) || !take_char(text, "-") ||
        !take_number(text, 2, 12, &month) || !take_char(text, "-") ||
        !take_number(text, 2, 31, &day) || !year || !month || !day)
        return false;

    bool is_leap = year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
    if (day > month_days[month - 1] + (month == 2 && is_leap))
        return false;

    int past = year - 1;
    int days = past * 365 + past / 4 - past / 100 + past / 400 + (month > 2 && is_leap) + day - 1;
    for (int i = 0; i < month - 1; i++)
        days += month_days[i];
    *days_since_1970 = days - 719162;
    return true;
}

/* Digits past the sixth are dropped. */
static bool take_fraction(struct sf_str *text, int64_t *micros)
{
    int64_t weight = SF_MICROS_PER_SECOND;
    size_t len = 0;

    for (; len < text->len && sf_is_digit(text->ptr[len]); len++) {
        weight /= 10;
        *micros += weight * (text->ptr[len] - '0');
    }
    *text = sf_str_from(*text, len);
    return len > 0;
}

static bool take_clock(struct sf_str *text, int64_t *micros)
{
    int hour;
    int minute;
    int second = 0;

    *micros = 0;
    if (!take_number(text, 2, 23, &hour) || !take_char(text, ":") ||
        !take_number(text, 2, 59, &minute))
        return false;
    if (take_char(text, ":")) {
        if (!take_number(text, 2, 59, &second))
            return false;
        if (take_char(text, ".,") && !take_fraction(text, micros))
            return false;
    }
    *micros += (hour * 3600 + minute * 60 + second) * SF_MICROS_PER_SECOND;
    return true;
}

static bool take_zone(struct sf_str *text, int64_t *offset)
{
    int sign = 1;
    int hour;
    int minute;

    *offset = 0;
    if (take_char(text, "Zz"))
        return true;
    if (take_char(text, "-") || sf_str_skip(text, "\u2212"))
        sign = -1;
    else if (!take_char(text, "+"))
        return false;
    if (!take_number(text, 2, 23, &hour))
        return false;
    take_char(text, ":");
    if (!take_number(text, 2, 59, &minute))
        return false;
    *offset = SF_MICROS_PER_SECOND * sign * (hour * 3600 + minute * 60);
    return true;
}

enum sf_time_form sf_time_parse(struct sf_str text, int64_t *micros)
{
    int64_t days;
    int64_t offset;

    if (!take_date(&text, &days) || !take_char(&text, "Tt _") || !take_clock(&text, micros))
        return SF_TIME_INVALID;
    *micros += days * 86400 * SF_MICROS_PER_SECOND;
    if (!text.len)
        return SF_TIME_NO_ZONE;
    if (!take_zone(&text, &offset) || text.len)
        return SF_TIME_INVALID;
    *micros -= offset;
    return SF_TIME_ZONED;
}

bool sf_time_in_range(int64_t micros)
{
    return micros >= INT64_C(-62135596800) * SF_MICROS_PER_SECOND &&
           micros < INT64_C(253402300800) * SF_MICROS_PER_SECOND;
}

static char *put_digits(char *out, int64_t number, int digits, char after)
{
    for (int i = digits - 1; i >= 0; i--) {
        out[i] = (char)('0' + number % 10);
        number /= 10;
    }
    out[digits] = after;
    return out + digits + 1;
}

struct sf_str sf_time_format(struct sf_arena *arena, int64_t micros)
{
    int64_t fraction =
        (micros % SF_MICROS_PER_SECOND + SF_MICROS_PER_SECOND) % SF_MICROS_PER_SECOND;
    time_t seconds = (time_t)((micros - fraction) / SF_MICROS_PER_SECOND);
    char *text = sf_arena_zeroed(arena, 1, sizeof("YYYY-MM-DDTHH:MM:SS.ffffffZ"));
    char *end = text;
    struct tm parts = {0};

    gmtime_r(&seconds, &parts);
    end = put_digits(end, parts.tm_year + 1900, 4, '-');
    end = put_digits(end, parts.tm_mon + 1, 2, '-');
    end = put_digits(end, parts.tm_mday, 2, 'T');
    end = put_digits(end, parts.tm_hour, 2, ':');
    end = put_digits(end, parts.tm_min, 2, ':');
    end = put_digits(end, parts.tm_sec, 2, fraction ? '.' : 'Z');
    if (fraction)
        end = put_digits(end, fraction, 6, 'Z');
    return (struct sf_str){text, (size_t)(end - text)};
}

static int64_t read_clock(clockid_t clock)
{
    struct timespec now = {0};

    clock_gettime(clock, &now);
    return now.tv_sec * SF_MICROS_PER_SECOND + now.tv_nsec / 1000;
}

int64_t sf_time_stamp(void)
{
    const char *fixed = getenv("SOURCE_DATE_EPOCH");

    if (fixed && sf_is_digit(fixed[0])) {
        char *end;
        long long seconds = strtoll(fixed, &end, 10);

        if (!*end && seconds < INT64_C(253402300800))
            return seconds * SF_MICROS_PER_SECOND;
    }
    return read_clock(CLOCK_REALTIME);
}

int64_t sf_time_monotonic(void)
{
    return read_clock(CLOCK_MONOTONIC);
}
