"""The similarity rule against Python's difflib, on seeded random input."""

import difflib
import random
import tempfile
import unittest

from programs import jsonl, output, records


def score(new, recorded):
    if isinstance(new, str) and isinstance(recorded, str):
        return 1.0 if new == recorded else difflib.SequenceMatcher(None, new, recorded).ratio()
    if all(type(value) in (int, float) for value in (new, recorded)):
        return max(0, 1 - abs(new - recorded) / max(abs(new), abs(recorded), 1))
    return float(new == recorded)


def similarity(new, recorded):
    total = 0.0
    for name in sorted(new.keys() & recorded.keys()):
        total += score(new[name], recorded[name])
    return total / len(new.keys() | recorded.keys()) if new or recorded else 1.0


def random_text(rng):
    alphabet = rng.choice(("ab", "abcde é語\U0001f600", "".join(map(chr, range(48, 250)))))
    return "".join(rng.choices(alphabet, k=rng.choice((0, 2, 9, 40, 64, 130, 199, 200, 420))))


def edited(rng, text):
    for _ in range(rng.randrange(6)):
        at = rng.randrange(len(text) + 1)
        text = text[:at] + random_text(rng)[:7] + text[at + rng.randrange(9) :]
    return text


def random_arguments(rng):
    values = (random_text(rng)[:30], rng.randrange(-5, 50), rng.uniform(-2, 90), None, [1, "a"])
    values += (2**53 + rng.randrange(3), [rng.choice((1, 1.0, 2))], rng.choice(("en", "de")))
    return {name: rng.choice(values) for name in "dcba" if rng.random() < 0.7}


class Similarity(unittest.TestCase):
    def ask(self, history, calls):
        events = []
        for number, (tool, arguments) in enumerate(history):
            events.append({"type": "tool_call", "name": tool, "input": arguments})
            events.append({"type": "tool_result", "name": tool, "output": number})
        questions = jsonl({"tool_name": tool, "arguments": arguments} for tool, arguments in calls)
        with tempfile.NamedTemporaryFile() as system:
            system.write(output("sf-reconstruct", stdin=jsonl(events)))
            system.flush()
            flags = ("--no-guard", "--threshold", 0)
            return records(output("sf-match", system.name, *flags, stdin=questions))

    def test_two_texts_score_difflibs_ratio_to_the_last_digit(self):
        rng = random.Random(1)
        olds = [random_text(rng) for _ in range(500)] + ["".join(rng.choices("abc xyz", k=1500))]
        news = [edited(rng, old) if rng.random() < 0.7 else random_text(rng) for old in olds]
        results = self.ask(
            [(f"t{n}", {"q": old}) for n, old in enumerate(olds)],
            [(f"t{n}", {"q": new}) for n, new in enumerate(news)],
        )
        self.assertEqual([r["similarity"] for r in results], list(map(score, news, olds)))

    def test_the_earliest_best_example_wins_despite_pruning(self):
        rng = random.Random(2)
        history = [random_arguments(rng) for _ in range(60)]
        history += [{"q": random_text(rng)[:150]} for _ in range(25)]
        calls = [random_arguments(rng) for _ in range(100)] + history[::7]
        calls += [{"q": edited(rng, old["q"])} for old in history[60:]]
        results = self.ask([("t", each) for each in history], [("t", each) for each in calls])
        for call, result in zip(calls, results, strict=True):
            scores = [similarity(call, old) for old in history]
            best = max(scores)
            self.assertEqual((result["similarity"], result["response"]), (best, scores.index(best)))
