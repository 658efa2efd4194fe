"""Draft a commented grammar from a pronouncing dictionary.

The consonants that begin words give the onsets. Each cluster between vowels gives its longest
known onset to the next syllable, and what is left, like the ends of words, gives the codas.
"""

import textwrap
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from pathlib import Path
from string import Template

from angie.errors import InputError
from angie.formats.dictionary import Entry, phoneme_inventory
from angie.formats.phonemes import PRIMARY, SECONDARY, is_arpabet, is_vowel, split_stress
from angie.grammar.faults import MAX_SYMBOLS
from angie.grammar.notation import quote
from angie.grammar.rules import EDGE_NAME

CLUSTER_SHARE = 0.0002  # of the entries must have a cluster for it to be listed
ONSET_SHARE = 0.01  # of a consonant's uses before a vowel must begin words for it to be an onset
LONGEST_CLUSTER = 4
MAX_PHONEMES = MAX_SYMBOLS // 2 - 1  # a consonant has a second symbol, for onsets
LINE_WIDTH = 100
_MORPHS = ("PREFIX", "ROOT", "SUFFIX", "INFLECTION", "MORE")
_STRESS_MARKS = {PRIMARY: "+", SECONDARY: "~"}

Cluster = tuple[str, ...]


def draft_grammar(entries: Sequence[Entry]) -> str:
    """The text of a grammar under which every entry parses. It has no letter tier."""
    inventory = phoneme_inventory(entries)
    if EDGE_NAME in inventory:
        raise InputError(f"{EDGE_NAME} stands for the word edge, so it cannot be a phoneme")
    if len(inventory) > MAX_PHONEMES:
        raise InputError(
            f"a drafted grammar has at most {MAX_PHONEMES} phonemes, not {len(inventory):,}; "
            "put spaces between phonemes, not between syllables or words"
        )
    vowels = find_vowels(entries)
    consonants = sorted(inventory.keys() - vowels)
    if not vowels or not consonants:
        raise InputError("the dictionary's phonemes do not divide into vowels and consonants")
    onsets, codas = _clusters(entries, vowels)
    names = _Names()
    final = {each: names.new(each, "") for each in consonants}
    initial = {each: names.new(each, "!") for each in consonants}
    nuclei, stressed = {}, set()
    for vowel in sorted(vowels, key=lambda each: (split_stress(each)[0], each)):
        bare, stress = split_stress(vowel)
        nuclei[vowel] = names.new(bare, _STRESS_MARKS.get(stress or 0, ""))
        stressed |= {vowel} if stress else set()

    stresses = {
        "+": [name for vowel, name in nuclei.items() if vowel in stressed],
        "": [name for vowel, name in nuclei.items() if vowel not in stressed],
    }
    marks = [mark for mark in sorted(stresses) if stresses[mark]]
    classes = {"+": "Stressed", "": "Unstressed" if stressed else "Vowel"}
    spelled = {vowel: [name] for vowel, name in nuclei.items()}
    spelled |= {each: [final[each], initial[each]] for each in consonants}
    phones = defaultdict[str, list[str]](list)
    for phoneme, symbols in spelled.items():
        phones[split_stress(phoneme)[0]] += symbols

    def units(*kinds: str) -> str:
        return " ".join(kind + mark for kind in kinds for mark in marks)

    def morph_rules(ending: str) -> str:
        return "\n".join(
            " ".join(kind + mark for kind in _MORPHS) + f" -> [ONSET] NUC{mark} [CODA]{ending}"
            for mark in marks
        )

    vowel_classes = [_listed(f"class {classes[mark]} =", stresses[mark], " ") for mark in marks]
    if stressed:
        vowel_classes.append(f"class Vowel = {' '.join(classes[mark] for mark in marks)}")
    template = Path(__file__).with_name("draft.template").read_text("utf-8")
    return Template(template).substitute(
        entries=f"{len(entries):,}",
        stress_note=" A vowel is marked + or ~ under primary or secondary stress." * bool(stressed),
        vowel_classes="\n".join(vowel_classes),
        finals=_listed("class Final =", final.values(), " "),
        initials=_listed("class Initial =", initial.values(), " "),
        **{kind.lower(): units(kind) for kind in (*_MORPHS, "NUC")},
        morph_rules=morph_rules(""),
        link_rules=morph_rules(" LINK / _ Vowel & not More"),
        nucleus_rules="\n".join(f"NUC{mark} -> {classes[mark]}" for mark in marks),
        onset_rules="\n".join(_cluster_rules(onsets, initial, is_onset=True)),
        coda_rules="\n".join(_cluster_rules(codas, final, is_onset=False)),
        dictionary_rules=_one_to_one(spelled),
        phone_rules=_one_to_one(phones),
        examples="\n".join(
            "accept " + quote(" ".join(entry.phonemes) + " ")[:-2] + '"'
            for entry in entries[:: len(entries) // 3 + 1]
        ),
    )


def find_vowels(entries: Sequence[Entry]) -> set[str]:
    """IPA and ARPAbet symbols say what they are. Others are judged by Sukhotin's algorithm:
    vowels and consonants alternate, so a vowel has mostly consonants beside it."""
    inventory = phoneme_inventory(entries)
    vowels = set(filter(is_vowel, inventory))
    if all(map(is_arpabet, inventory)) and vowels:
        return vowels
    undecided = {each for each in inventory.keys() - vowels if each.isascii()}
    if vowels:
        undecided = {each for each in undecided if not each[0].islower()}
    beside: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for (a, b), count in Counter(p for entry in entries for p in pairwise(entry.phonemes)).items():
        beside[a][b] += count * (a != b)
        beside[b][a] += count * (a != b)

    def lead(symbol: str) -> int:
        return sum(-2 * n if other in vowels else n for other, n in beside[symbol].items())

    while undecided and lead(best := max(sorted(undecided), key=lead)) > 0:
        vowels.add(best)
        undecided.remove(best)
    return vowels


def _clusters(entries: Sequence[Entry], vowels: set[str]) -> tuple[list[Cluster], list[Cluster]]:
    """The onsets and the codas that are common enough to list."""
    first, between, codas = Counter[Cluster](), Counter[Cluster](), Counter[Cluster]()
    for entry in entries:
        sounds = entry.phonemes
        peaks = [place for place, sound in enumerate(sounds) if sound in vowels]
        if peaks:
            first[sounds[: peaks[0]]] += 1
            codas[sounds[peaks[-1] + 1 :]] += 1
            between.update(sounds[a + 1 : b] for a, b in pairwise(peaks))
    least = max(2, CLUSTER_SHARE * len(entries))
    onsets = {
        cluster
        for cluster, count in first.items()
        if (count >= least if cluster[1:] else count >= ONSET_SHARE * between[cluster])
    }
    for cluster, count in between.items():
        cut = next((n for n in range(len(cluster)) if cluster[n:] in onsets), len(cluster))
        codas[cluster[:cut]] += count
    common = (cluster for cluster, count in codas.items() if count >= least)
    return sorted(onsets), sorted(common)


def _cluster_rules(
    clusters: Sequence[Cluster], names: dict[str, str], *, is_onset: bool
) -> Iterator[str]:
    """A statement for each length. Clusters that differ only far from the vowel share a rule."""
    singles = [names[cluster[0]] for cluster in clusters if len(cluster) == 1]
    if is_onset:
        yield _listed("ONSET LINK ->", singles or ["Initial"], " | ")
    else:
        yield "CODA -> Final <0.5>"
    for length in range(2, LONGEST_CLUSTER + 1):
        outer = defaultdict(list)
        for cluster in (each for each in clusters if len(each) == length):
            inner, far = (cluster[1:], cluster[0]) if is_onset else (cluster[:-1], cluster[-1])
            outer[" ".join(names[each] for each in inner)].append(names[far])
        weight = "" if is_onset else f" <{0.5**length:g}>"
        alternatives = []
        for shared, choices in sorted(outer.items()):
            choice = choices[0] if len(choices) == 1 else f"({' | '.join(choices)})"
            parts = (choice, shared) if is_onset else (shared, choice)
            alternatives.append(" ".join(parts) + weight)
        if alternatives:
            yield _listed("ONSET LINK ->" if is_onset else "CODA ->", alternatives, " | ")


def _listed(opening: str, items: Iterable[str], separator: str) -> str:
    """Fills lines. A statement goes on in a line that begins with a bar."""
    lines: list[str] = []
    for item in items:
        if lines and len(lines[-1] + separator + item) <= LINE_WIDTH:
            lines[-1] += separator + item
        else:
            lines.append(f"{'|':>{len(opening)}} {item}" if lines else f"{opening} {item}")
    return "\n".join(lines)


def _one_to_one(spelled: dict[str, list[str]]) -> str:
    rules = (f"{' '.join(heads)} -> {quote(terminal)}" for terminal, heads in spelled.items())
    text = ";  ".join(rule.replace(" ", "\0") for rule in rules)
    lines = textwrap.wrap(text, LINE_WIDTH, break_long_words=False, break_on_hyphens=False)
    return "\n".join(line.removesuffix(";").replace("\0", " ") for line in lines)


class _Names:
    """Marked names for phonemes, kept distinct even where the alphabet uses the marks itself."""

    def __init__(self) -> None:
        self.taken: set[str] = set()

    def new(self, bare: str, mark: str) -> str:
        while bare + mark in self.taken:
            bare += "'"
        self.taken.add(bare + mark)
        return quote(bare + mark)
