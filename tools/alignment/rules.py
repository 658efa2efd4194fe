"""How often some phone rules apply: as the model learned, and in timit-dev.

python -m tools.alignment.rules

The phoneticians' strings are parsed with their words, with repairs where the grammar needs them.
"""

from collections import Counter
from collections.abc import Callable, Mapping

from angie import Aligner
from angie.jobs.parsing.strings import StringParser, Tokens
from angie.jobs.words.vocabulary import Vocabulary
from angie.model import Model
from angie.sublexical.counts import load_variant_counts
from angie.sublexical.transcript import transcript_network
from angie.sublexical.variants import Event, events_in
from tools.alignment import timit


def is_vowel(phoneme: str) -> bool:
    return phoneme[:1] in tuple("aeiou")


def is_consonant(phoneme: str) -> bool:
    return phoneme[:1].isalpha() and not is_vowel(phoneme)


def is_weak(phoneme: str) -> bool:
    return is_vowel(phoneme) and phoneme[-1] not in "+~"


def bare(phoneme: str) -> str:
    return phoneme.rstrip("!+~*")


# Each rule: where it could apply, and whether it did.
RULES: dict[str, tuple[Callable[[Event], bool], Callable[[Event], bool]]] = {
    "T or D flapped between a vowel and a weak vowel": (
        lambda e: (
            bare(e.phoneme) in ["t", "d"]
            and is_vowel(e.left)
            and is_weak(e.right)
            and not e.left_edge
        ),
        lambda e: e.terminals == ("dx",),
    ),
    "final T deleted between consonants": (
        lambda e: e.phoneme == "t" and is_consonant(e.left) and is_consonant(e.right),
        lambda e: not e.terminals,
    ),
    "final D deleted between consonants": (
        lambda e: e.phoneme == "d" and is_consonant(e.left) and is_consonant(e.right),
        lambda e: not e.terminals,
    ),
    "final stop unreleased before a consonant": (
        lambda e: e.phoneme in ["p", "t", "k", "b", "d", "g"] and is_consonant(e.right),
        lambda e: e.terminals == (e.phoneme + "cl",),
    ),
    "schwa and L fused": (
        lambda e: e.phoneme == "ah" and bare(e.right) == "l",
        lambda e: e.terminals == ("el",),
    ),
    "schwa raised to IX": (lambda e: e.phoneme in ("ah", "ah*"), lambda e: "ix" in e.terminals),
    "glottal stop before a word's first vowel": (
        lambda e: e.left_edge and is_vowel(e.phoneme),
        lambda e: "q" in e.terminals,
    ),
}


def counted(vocabulary: Vocabulary, phones: Mapping[str, list[str]]) -> Counter[Event]:
    language, events = vocabulary.language, Counter()
    free = StringParser(language, language.columns.network, dictionary=False)
    for each in timit.RECORDINGS:
        terms = vocabulary.look_up(each.text.split())
        words = [[(said.symbols, said.score) for said in term.pronunciations] for term in terms]
        tokens = Tokens([free.alphabet.numbers[phone] for phone in phones[each.id]], None)
        for reading in free.over(transcript_network(words)).read([tokens])[0]:
            said = [
                (language.phonemes[symbol], tuple(language.phones[n] for n in terminals))
                for symbol, terminals in zip(reading.symbols, reading.terminals, strict=True)
            ]
            events.update(events_in(said, language.phone_rules.pause))
    return events


def rate(events: Mapping[Event, float], rule: str) -> str:
    could, did = RULES[rule]
    chances = sum(count for event, count in events.items() if could(event))
    taken = sum(count for event, count in events.items() if could(event) and did(event))
    return f"{taken / max(chances, 1):.0%} of {chances:.0f}"


if __name__ == "__main__":
    aligner = Aligner()
    aligned = {
        each.id: [phone.label for phone in aligner.align_recording(each).phones]
        for each in timit.RECORDINGS
    }
    columns = [
        load_variant_counts(Model.open()),
        *(counted(aligner.vocabulary, each) for each in (timit.PHONES, aligned)),
    ]
    print("| rule | learned | timit-dev, phoneticians | timit-dev, aligned |\n|---|---|---|---|")
    for name in RULES:
        print(f"| {name} | {' | '.join(rate(events, name) for events in columns)} |")
