#include "json/number.h"

#include <float.h>
#include <math.h>
#include <stdio.h>

/* The value is `digits` times ten to the `exponent`. */
struct decimal {
    bool is_negative;
    uint64_t digits;
    int exponent;
};

double sf_json_to_double(const struct sf_json *value)
{
    char small[64];

    if (!sf_json_is_number(value))
        return 0;

    struct sf_str text = value->number;
    char *copy = text.len < sizeof(small) ? small : sf_memory_resize(NULL, text.len + 1, 1);
    memcpy(copy, text.ptr, text.len);
    copy[text.len] = '\0';

    double number = strtod(copy, NULL);
    if (copy != small)
        free(copy);
    return number;
}

bool sf_json_to_int(const struct sf_json *value, int64_t *number)
{
    if (!sf_json_is(value, SF_JSON_INT))
        return false;

    struct sf_str digits = value->number;
    int sign = digits.ptr[0] == '-' ? -1 : 1;
    int64_t total = 0;

    for (size_t i = sign < 0; i < digits.len; i++)
        if (__builtin_mul_overflow(total, 10, &total) ||
            __builtin_add_overflow(total, sign * (digits.ptr[i] - '0'), &total))
            return false;
    *number = total;
    return true;
}

/* Read a number's text exactly. False if it has more than `most` significant digits. */
static bool read_decimal(struct sf_str text, int most, struct decimal *decimal)
{
    bool in_fraction = false;
    int significant = 0;
    size_t at = text.ptr[0] == '-';

    *decimal = (struct decimal){.is_negative = at == 1};
    if (text.len > 40)
        return false;
    for (; at < text.len && sf_to_lower(text.ptr[at]) != 'e'; at++) {
        if (text.ptr[at] == '.') {
            in_fraction = true;
            continue;
        }
        decimal->digits = decimal->digits * 10 + (uint64_t)(text.ptr[at] - '0');
        decimal->exponent -= in_fraction;
        if (decimal->digits && ++significant > most)
            return false;
    }

    struct sf_str power = sf_str_from(text, at + 1);
    int sign = sf_str_skip(&power, "-") ? -1 : 1;
    int magnitude = 0;

    sf_str_skip(&power, "+");
    if (power.len > 3)
        return false;
    for (size_t i = 0; i < power.len; i++)
        magnitude = magnitude * 10 + (power.ptr[i] - '0');
    decimal->exponent += sign * magnitude;
    return true;
}

static bool reads_back_as(struct decimal decimal, double magnitude)
{
    char text[48];

    snprintf(text, sizeof(text), "%llue%d", (unsigned long long)decimal.digits, decimal.exponent);
    return strtod(text, NULL) == magnitude;
}

static struct decimal shortest_by_search(double magnitude)
{
    struct decimal decimal;
    char text[48];

    /* Fewer than DBL_DIG digits show as trailing zeros, except in a subnormal number. */
    for (int count = magnitude < DBL_MIN ? 1 : DBL_DIG;; count++) {
        snprintf(text, sizeof(text), "%.*e", count - 1, magnitude);
        read_decimal(sf_str_of(text), DBL_DECIMAL_DIG, &decimal);
        if (count == DBL_DECIMAL_DIG || reads_back_as(decimal, magnitude))
            return decimal;
        /* The gap above a power of two is the wider one, so rounding up may fit instead. */
        decimal.digits++;
        if (reads_back_as(decimal, magnitude))
            return decimal;
    }
}

#ifdef __SIZEOF_INT128__

__extension__ typedef unsigned __int128 wide;

/*
 * The same search in exact integers, ten times as fast, for the magnitudes that fit in 128 bits.
 * With `places` decimals, a candidate reads back if it lies within half a unit of the last bit.
 */
static bool shortest_by_integers(double magnitude, struct decimal *decimal)
{
    int power;
    uint64_t mantissa = (uint64_t)(frexp(magnitude, &power) * 0x1p53);

    if (magnitude < 1e-5 || magnitude >= 1e13 || mantissa == UINT64_C(1) << 52)
        return false;

    int shift = 53 - power;
    wide scale = 1;
    for (int places = 0; places <= 22; places++, scale *= 10) {
        wide exact = mantissa * scale;
        wide below = exact >> shift;
        wide excess = exact - (below << shift);
        wide shortfall = ((wide)1 << shift) - excess;

        if (SF_MIN(excess, shortfall) * 2 > scale)
            continue;
        if (excess == shortfall || SF_MIN(excess, shortfall) * 2 == scale)
            return false; /* a tie, which the C library knows how to break */
        *decimal =
            (struct decimal){.digits = (uint64_t)below + (shortfall < excess), .exponent = -places};
        return true;
    }
    return false;
}

#else

static bool shortest_by_integers(double magnitude, struct decimal *decimal)
{
    (void)magnitude;
    (void)decimal;
    return false;
}

#endif

/* The fewest digits that read back as `number`. */
static struct decimal shortest(double number)
{
    struct decimal decimal;

    if (!shortest_by_integers(fabs(number), &decimal))
        decimal = shortest_by_search(fabs(number));
    decimal.is_negative = signbit(number) != 0;
    return decimal;
}

/* Append `count` of the `digits`, from position `from` on, reading zeros outside them. */
static char *put_places(char *out, struct sf_str digits, int from, int count)
{
    for (int at = from; at < from + count; at++)
        *out++ = (char)(at >= 0 && at < (int)digits.len ? digits.ptr[at] : '0');
    return out;
}

static struct sf_str lay_out(struct decimal decimal, bool by_value, struct sf_number_text *room)
{
    char reversed[20];
    size_t first = sizeof(reversed);
    char *out = room->bytes;

    if (!decimal.digits)
        return by_value ? SF_STR("0") : sf_str_of(decimal.is_negative ? "-0.0" : "0.0");
    for (; decimal.digits % 10 == 0; decimal.digits /= 10)
        decimal.exponent++;
    for (; decimal.digits; decimal.digits /= 10)
        reversed[--first] = (char)('0' + decimal.digits % 10);

    struct sf_str digits = {reversed + first, sizeof(reversed) - first};
    int count = (int)digits.len;
    int point = count + decimal.exponent; /* how many digits stand before the point */

    if (decimal.is_negative)
        *out++ = '-';
    if (by_value && decimal.exponent >= 0 && point <= 22) {
        out = put_places(out, digits, 0, point);
    } else if (point > -4 && point <= 16) {
        out = point > 0 ? put_places(out, digits, 0, point) : put_places(out, digits, -1, 1);
        *out++ = '.';
        out = put_places(out, digits, point, SF_MAX(count - point, 1));
    } else {
        out = put_places(out, digits, 0, 1);
        if (count > 1)
            *out++ = '.';
        out = put_places(out, digits, 1, count - 1);
        out += snprintf(out, sizeof("e+308"), "e%+03d", (point - 1) % 1000);
    }
    return (struct sf_str){room->bytes, (size_t)(out - room->bytes)};
}

struct sf_str sf_number_format(double number, struct sf_number_text *room)
{
    return lay_out(shortest(number), false, room);
}

struct sf_str sf_number_canonical(const struct sf_json *number, bool by_value,
                                  struct sf_number_text *room)
{
    struct decimal decimal;

    if (number->type == SF_JSON_INT)
        return sf_str_is(number->number, "-0") ? SF_STR("0") : number->number;
    /* Up to DBL_DIG digits survive the trip through a double, so they are already the shortest. */
    if (!read_decimal(number->number, DBL_DIG, &decimal) || abs(decimal.exponent) > 290)
        decimal = shortest(sf_json_to_double(number));
    return lay_out(decimal, by_value, room);
}
