"""The JSON layer against Python's json, on seeded random input."""

import hashlib
import json
import math
import random
import struct
import unittest

from programs import lines, output, records, run

ALPHABET = 'ab "\\/\n\t\x00\x1f\x7f\x80é\u2028語\uffff\U0001f600'


def canonical(value):
    return json.dumps(value, sort_keys=True, separators=(",", ":"), ensure_ascii=False)


def random_float(rng):
    kind = rng.randrange(4)
    if kind == 0:
        number = struct.unpack("d", rng.randbytes(8))[0]
        return number if math.isfinite(number) else -0.0
    if kind == 1:
        return round(rng.uniform(-1000, 1000), rng.randrange(6))
    return rng.random() * 10.0 ** rng.randrange(-8, 20)


def random_text(rng):
    return "".join(rng.choices(ALPHABET, k=rng.choice((0, 1, 2, 5, 17, 90))))


def random_value(rng, depth=0):
    kind = rng.randrange(7 if depth < 3 else 5)
    size = rng.choice((0, 1, 3, 5, 60 if depth == 0 else 2))
    if kind == 5:
        return [random_value(rng, depth + 1) for _ in range(size)]
    if kind == 6:
        return {random_text(rng): random_value(rng, depth + 1) for _ in range(size)}
    scalars = (None, True, False, rng.randrange(-(10**30), 10**30), rng.randrange(-9, 9))
    if kind == 0:
        return rng.choice(scalars)
    return random_float(rng) if kind < 3 else random_text(rng)


def python_accepts(data):
    try:
        value = json.loads(data.decode())
        json.dumps(value, allow_nan=False, ensure_ascii=False).encode()
    except ValueError:
        return False
    return True


class JsonLayer(unittest.TestCase):
    def assert_canonical(self, texts):
        got = lines(output("sf-hash", "--canonical", stdin="\n".join(texts).encode()))
        self.assertEqual(len(got), len(texts))
        for text, line in zip(texts, got, strict=True):
            self.assertEqual(line, canonical(json.loads(text)), text)

    def test_the_canonical_form_is_pythons(self):
        rng = random.Random(1)
        self.assert_canonical(
            [
                json.dumps(
                    random_value(rng), ensure_ascii=rng.random() < 0.5, indent=rng.choice((None, 2))
                )
                for _ in range(3000)
            ]
        )

    def test_escapes_decode_wherever_they_fall_in_a_long_text(self):
        rng = random.Random(7)
        pieces = ["\\", "\\" * 3, '"', "\n", "é", "😀", "a", "word " * 4, "x" * 70]
        texts = ["".join(rng.choices(pieces, k=rng.randrange(80))) for _ in range(2000)]
        self.assert_canonical([json.dumps(text) for text in texts])

    def test_floats_in_any_spelling_come_out_shortest(self):
        rng = random.Random(2)
        numbers = [random_float(rng) for _ in range(30000)]
        numbers += [2.0**power for power in range(-1074, 1024)]
        numbers += [10.0**power for power in range(-323, 309)]
        texts = [f"{number:.{rng.choice((3, 14, 15, 16, 25))}E}" for number in numbers]
        texts = [text for text in texts if math.isfinite(float(text))]
        self.assert_canonical([*texts, *map(repr, numbers), "-0", "-0.0", "0e5", "1e-999"])

    def test_a_repeated_key_keeps_its_last_value(self):
        rng = random.Random(3)
        members = [[f'"k{rng.randrange(size)}":{n}' for n in range(size)] for size in range(1, 150)]
        self.assert_canonical(["{" + ",".join(each) + "}" for each in members])

    def test_a_fingerprint_is_the_sha256_of_that_form(self):
        rng = random.Random(4)
        values = [random_value(rng) for _ in range(300)] + [["x" * n, "y"] for n in (8180, 50000)]
        got = records(
            output("sf-hash", "--value", stdin="\n".join(map(json.dumps, values)).encode())
        )
        self.assertEqual(got, [hashlib.sha256(canonical(v).encode()).hexdigest() for v in values])

    def test_payloads_pass_through_unchanged(self):
        rng = random.Random(5)
        payloads = [
            json.dumps(random_value(rng), separators=(",", ":"), ensure_ascii=False)
            for _ in range(500)
        ] + ["[1.50,1E5,-0,123456789012345678901234567890]"]
        events = "".join(f'{{"type":"tool_call","name":"t","input":{p}}}\n' for p in payloads)
        for payload, line in zip(
            payloads, lines(output("sf-hash", stdin=events.encode())), strict=True
        ):
            self.assertTrue(line.endswith(f'"input":{payload}}}'), payload)

    def test_damaged_text_is_accepted_exactly_when_python_accepts_it(self):
        rng = random.Random(6)
        sample = '[1.5e3,-0,"a\\u00e9\\ud83d\\ude00\\n語",{"k":null},true]'.encode()
        for _ in range(300):
            damaged = bytearray(sample)
            at = rng.randrange(1, len(sample) - 1)
            damaged[at : at + rng.randrange(2)] = rng.choice(
                (b"", b'"', b",", b"0", b"e", b"\\", b"\t", b"\xff", b" ", b"NaN", b"999")
            )
            done = run("sf-hash", "--canonical", stdin=bytes(damaged))
            self.assertEqual(done.returncode, 0 if python_accepts(damaged) else 2, damaged)
