#include "base/minisign.h"

#include <assert.h>
#include <inttypes.h>
#include <stdio.h>

#define UNTRUSTED "untrusted comment: "
#define TRUSTED "trusted comment: "

/* What each line of base64 holds. Numbers have their lowest byte first. */
struct public_record {
    char algorithm[2];
    struct sf_public_key key;
};

struct secret_record {
    char algorithm[2];
    char cipher[2]; /* "Sc" if `content` is masked by scrypt of a password, else zeros */
    char checksum_kind[2];
    unsigned char salt[crypto_pwhash_scryptsalsa208sha256_SALTBYTES];
    unsigned char work_limit[8];
    unsigned char memory_limit[8];
    struct {
        struct sf_secret_key key;
        unsigned char checksum[crypto_generichash_BYTES];
    } content;
};

struct signature_record {
    char algorithm[2]; /* "ED" signs the message's BLAKE2b digest; the older "Ed", the message */
    struct sf_key_id id;
    unsigned char bytes[crypto_sign_BYTES];
};

static_assert(sizeof(struct public_record) == 42, "a record has no padding");
static_assert(sizeof(struct secret_record) == 158, "a record has no padding");
static_assert(sizeof(struct signature_record) == 74, "a record has no padding");

static uint64_t number_of(const unsigned char bytes[8])
{
    uint64_t number = 0;

    for (int i = 7; i >= 0; i--)
        number = number << 8 | bytes[i];
    return number;
}

struct sf_key_name sf_key_name(struct sf_key_id id)
{
    struct sf_key_name name;

    snprintf(name.text, sizeof(name.text), "%" PRIX64, number_of(id.bytes));
    return name;
}

static void put_record(struct sf_buf *out, const void *record, size_t size)
{
    char line[sodium_base64_ENCODED_LEN(sizeof(struct secret_record),
                                        sodium_base64_VARIANT_ORIGINAL)];

    sf_buf_puts(
        out, sodium_bin2base64(line, sizeof(line), record, size, sodium_base64_VARIANT_ORIGINAL));
    sf_buf_putc(out, '\n');
}

static struct sf_str take_line(struct sf_str *text)
{
    struct sf_str line = sf_str_cut(text, '\n');

    line.len -= sf_str_ends(line, "\r");
    return line;
}

/* Whether the next line, after any untrusted comment, is base64 for exactly `size` bytes. */
static bool take_record(struct sf_str *text, void *record, size_t size)
{
    struct sf_str line = take_line(text);
    size_t decoded;

    if (sf_str_starts(line, UNTRUSTED))
        line = take_line(text);
    return line.len &&
           sodium_base642bin(record, size, line.ptr, line.len, " ", &decoded, NULL,
                             sodium_base64_VARIANT_ORIGINAL) == 0 &&
           decoded == size;
}

static bool is_tag(const char tag[2], const char *wanted)
{
    return memcmp(tag, wanted, 2) == 0;
}

void sf_key_pair_make(struct sf_public_key *public_key, struct sf_secret_key *secret_key)
{
    crypto_sign_keypair(public_key->bytes, secret_key->bytes);
    randombytes_buf(&public_key->id, sizeof(public_key->id));
    secret_key->id = public_key->id;
}

void sf_public_key_write(struct sf_buf *out, const struct sf_public_key *key)
{
    struct public_record record = {{'E', 'd'}, *key};

    sf_buf_printf(out, UNTRUSTED "minisign public key %s\n", sf_key_name(key->id).text);
    put_record(out, &record, sizeof(record));
}

/* As minisign writes one without a password, it has no checksum. */
void sf_secret_key_write(struct sf_buf *out, const struct sf_secret_key *key)
{
    struct secret_record record = {{'E', 'd'}, .checksum_kind = {'B', '2'}, .content.key = *key};

    sf_buf_printf(out, UNTRUSTED "minisign secret key %s\n", sf_key_name(key->id).text);
    put_record(out, &record, sizeof(record));
    sodium_memzero(&record, sizeof(record));
}

int sf_public_key_parse(struct sf_public_key *key, struct sf_str text, struct sf_err *err)
{
    struct sf_str rest = text;
    struct public_record record;
    struct secret_record secret;

    if (take_record(&rest, &record, sizeof(record)) && is_tag(record.algorithm, "Ed")) {
        *key = record.key;
        return 0;
    }
    if (take_record(&text, &secret, sizeof(secret)))
        return sf_invalid(err, "invalid_key", "this is a secret key; give its public one");
    return sf_invalid(err, "invalid_key", "this is no public key of sf keygen or minisign");
}

static int unmask(struct secret_record *record, const char *password, struct sf_err *err)
{
    /* Four times what minisign asks for, so that a damaged key cannot stall the program. */
    const uint64_t most_work = 4 * (uint64_t)crypto_pwhash_scryptsalsa208sha256_OPSLIMIT_SENSITIVE;
    unsigned char *content = (unsigned char *)&record->content;
    unsigned char mask[sizeof(record->content)];

    if (!password)
        return sf_invalid(err, "invalid_key",
                          "this key has a password; type it on a terminal or set SF_KEY_PASSWORD");
    if (number_of(record->work_limit) > most_work)
        return sf_invalid(err, "invalid_key", "this key is damaged");
    if (sodium_init() < 0 ||
        crypto_pwhash_scryptsalsa208sha256(mask, sizeof(mask), password, strlen(password),
                                           record->salt, number_of(record->work_limit),
                                           (size_t)number_of(record->memory_limit)) != 0)
        return sf_fail(err, "out_of_memory", "there is too little memory to unlock this key");
    for (size_t i = 0; i < sizeof(mask); i++)
        content[i] ^= mask[i];
    sodium_memzero(mask, sizeof(mask));
    return 0;
}

/* A secret key ends with its public half, which checks it whether or not it has a checksum. */
static bool is_whole(const struct sf_secret_key *key)
{
    unsigned char public_key[crypto_sign_PUBLICKEYBYTES];
    unsigned char again[crypto_sign_SECRETKEYBYTES];

    crypto_sign_seed_keypair(public_key, again, key->bytes);

    bool is_same = sodium_memcmp(again, key->bytes, sizeof(again)) == 0;
    sodium_memzero(again, sizeof(again));
    return is_same;
}

int sf_secret_key_parse(struct sf_secret_key *key, struct sf_str text,
                        const char *(*get_password)(void), struct sf_err *err)
{
    struct secret_record record;

    if (sf_public_key_parse(&(struct sf_public_key){0}, text, err) == 0)
        return sf_invalid(err, "invalid_key", "this is a public key; signing needs the secret one");
    if (!take_record(&text, &record, sizeof(record)) || !is_tag(record.algorithm, "Ed"))
        return sf_invalid(err, "invalid_key", "this is no secret key of sf keygen or minisign");

    bool has_password = is_tag(record.cipher, "Sc");
    if (has_password && unmask(&record, get_password(), err) < 0)
        return -1;
    *key = record.content.key;
    sodium_memzero(&record, sizeof(record));
    if (!is_whole(key))
        return sf_invalid(err, "invalid_key", "%s",
                          has_password ? "the password is wrong" : "this key is damaged");
    return 0;
}

struct prehash {
    unsigned char bytes[crypto_generichash_BYTES_MAX];
};

static struct prehash prehash_of(struct sf_str message)
{
    struct prehash digest;

    crypto_generichash(digest.bytes, sizeof(digest.bytes), (const unsigned char *)message.ptr,
                       message.len, NULL, 0);
    return digest;
}

/* A second signature covers these bytes, and so binds the comment to the first. */
static struct sf_buf with_comment(const struct signature_record *record, struct sf_str comment)
{
    struct sf_buf both = {0};

    sf_buf_add(&both, SF_BYTES_OF(record->bytes));
    sf_buf_add(&both, comment);
    return both;
}

void sf_signature_write(struct sf_buf *out, const struct sf_secret_key *key, struct sf_str message,
                        const char *comment)
{
    struct signature_record record = {{'E', 'D'}, .id = key->id};
    struct prehash digest = prehash_of(message);
    unsigned char binding[crypto_sign_BYTES];

    crypto_sign_detached(record.bytes, NULL, digest.bytes, sizeof(digest.bytes), key->bytes);

    struct sf_buf both = with_comment(&record, sf_str_of(comment));
    crypto_sign_detached(binding, NULL, (const unsigned char *)both.data, both.len, key->bytes);
    sf_buf_release(&both);

    sf_buf_printf(out, UNTRUSTED "signature by the key %s\n", sf_key_name(key->id).text);
    put_record(out, &record, sizeof(record));
    sf_buf_printf(out, TRUSTED "%s\n", comment);
    put_record(out, binding, sizeof(binding));
}

struct signature {
    struct signature_record record;
    struct sf_str comment;
    unsigned char binding[crypto_sign_BYTES];
};

static bool parse_signature(struct signature *signature, struct sf_str text)
{
    struct signature_record *record = &signature->record;

    if (!take_record(&text, record, sizeof(*record)) ||
        !(is_tag(record->algorithm, "ED") || is_tag(record->algorithm, "Ed")))
        return false;
    signature->comment = take_line(&text);
    return sf_str_skip(&signature->comment, TRUSTED) &&
           take_record(&text, signature->binding, sizeof(signature->binding));
}

static bool verifies(const unsigned char *bytes, struct sf_str message,
                     const struct sf_public_key *key)
{
    return crypto_sign_verify_detached(bytes, (const unsigned char *)message.ptr, message.len,
                                       key->bytes) == 0;
}

static bool is_by(const struct signature *signature, struct sf_str message,
                  const struct sf_public_key *key)
{
    const struct signature_record *record = &signature->record;
    struct prehash digest = prehash_of(message);
    struct sf_buf both = with_comment(record, signature->comment);
    bool is_good = verifies(record->bytes,
                            is_tag(record->algorithm, "ED") ? SF_BYTES_OF(digest) : message, key) &&
                   verifies(signature->binding, sf_buf_str(&both), key);

    sf_buf_release(&both);
    return is_good;
}

int sf_signature_check(struct sf_str text, struct sf_str message, const sf_public_key_list *keys,
                       struct sf_err *err)
{
    struct signature signature;
    bool is_known = false;

    if (!parse_signature(&signature, text))
        return sf_invalid(err, "signature_invalid", "This is no signature in minisign's format.");
    SF_EACH (key, keys) {
        if (memcmp(&key->id, &signature.record.id, sizeof(key->id)) != 0)
            continue;
        if (is_by(&signature, message, key))
            return 0;
        is_known = true;
    }
    if (!is_known)
        return sf_fail(err, "signature_unknown_key",
                       "The signature names the key %s, which is not one that was given.",
                       sf_key_name(signature.record.id).text);
    return sf_fail(err, "signature_mismatch",
                   "The signature does not fit: it, or what it covers, was changed after signing.");
}
