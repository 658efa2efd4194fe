"""Reading grammars: what the notation means, and what it says of a bad one."""

import random

import pytest

from angie.errors import GrammarError
from angie.grammar.compiler import compile_columns
from angie.grammar.loading import load_grammar, read_grammar, save_grammar
from angie.grammar.notation import quote
from angie.sublexical.variant_compiler import compile_variants
from angie.sublexical.variants import Variants

GOOD = """\
class Vowel = a i
layer word
WORD -> SYLLABLE {SYLLABLE}
layer syllable
SYLLABLE -> [k | t] Vowel <2>   // the usual kind
          | Vowel t / _ (# | k)
layer phoneme
symbols Vowel k t
tier phone
symbols a i k t dx sil
a -> a;  i -> i;  k -> k;  t -> t
t -> dx | - <0.1> / Vowel _ Vowel
# -> - | sil
"""


@pytest.mark.parametrize(
    ("old", "new", "line", "column", "words"),
    [
        ("[k | t]", "[k | t", 5, 26, "expected"),
        ("class Vowel", "version 2; class Vowel", 1, 9, "reads version 1"),
        ("WORD ->", "WORD =", 3, 6, "expected"),
        ("{SYLLABLE}", "{SYLABLE}", 3, 19, "did you mean `SYLLABLE`"),
        ("{SYLLABLE}", "{k}", 3, 19, "may not skip a layer"),
        ("SYLLABLE {SYLLABLE}", "{SYLLABLE}", 3, 9, "may match nothing"),
        ("<2>", "<two>", 5, 27, "a weight"),
        ("<2>", "<0>", 5, 27, "a weight"),
        ("class Vowel = a i\n", "a -> i\nclass Vowel = a i\n", 1, 1, "`layer NAME`"),
        ("class Vowel = a i\n", "# my grammar\nclass Vowel = a i\n", 1, 13, "begins with //"),
        ("t -> dx", "t -> flap", 12, 6, "a symbol of `phone`"),
        ("t -> dx", "t -> {dx}", 12, 6, "no repetition"),
        ("Vowel _ Vowel", "Vowel _ said a", 12, 6, "looks back"),
        ("# -> - | sil", "# -> - | sil sil", 13, 10, "one pause symbol"),
        ("layer word\n", "layer word\nclass Vowel = k\n", 3, 7, "defined twice"),
        ("layer word\n", 'include "absent.grammar"\nlayer word\n', 2, 9, "cannot be read"),
        ("SYLLABLE {SYLLABLE}", "(" * 40 + "SYLLABLE" + ")" * 40, 3, 39, "nest at most"),
    ],
)
def test_a_fault_is_shown_with_its_place_and_a_caret(tmp_path, old, new, line, column, words):
    path = tmp_path / "bad.grammar"
    path.write_text(GOOD.replace(old, new, 1))
    with pytest.raises(GrammarError) as raised:
        load_grammar(path)
    first, shown, caret = str(raised.value).split("\n")[:3]
    assert first.startswith(f"{path}:{line}:{column}: ")
    assert words in first
    assert shown.strip() == path.read_text().split("\n")[line - 1].strip()
    assert caret.index("^") == len("    ") + column - 1


def test_one_reading_finds_several_faults():
    text = (
        GOOD.replace("a -> a;", "a -> (a;").replace("{SYLLABLE}", "{OTHER}").replace("dx |", "q |")
    )
    assert [fault.place.line for fault in read_grammar(text)[1]] == [11, 3, 12]


def test_a_grammar_saved_on_windows_compiles_the_same(tmp_path):
    path = tmp_path / "main.grammar"
    path.write_bytes(b"\xef\xbb\xbf" + GOOD.replace("\n", " \r\n\r\n").encode())
    saved, plain = (compile_columns(load_grammar(each)) for each in (tmp_path, GOOD))
    assert saved.target.tolist() == plain.target.tolist()
    assert saved.prior.tolist() == plain.prior.tolist()


def test_a_saved_grammar_keeps_its_includes_from_other_folders(tmp_path):
    (tmp_path / "common").mkdir()
    (tmp_path / "common" / "main.grammar").write_text('class Vowel = a i\ninclude "../top.txt"\n')
    (tmp_path / "top.txt").write_text(
        GOOD.replace("class Vowel = a i", 'include "common/main.grammar"')
    )
    save_grammar(load_grammar(tmp_path / "top.txt"), tmp_path / "copy")
    (tmp_path / "common" / "main.grammar").unlink()
    assert load_grammar(tmp_path / "copy").phonemes.symbols == ["#", "a", "i", "k", "t"]


@pytest.mark.parametrize("symbol", ["t͡ʃ", "-", "_", "not", 'a"b', "a\\", "<s>", "a b", "//", "h#"])
def test_any_symbol_can_be_written(symbol):
    text = f"layer word\nW -> {quote(symbol)}\nlayer phoneme\nsymbols {quote(symbol)}\n"
    assert load_grammar(text).phonemes.symbols == ["#", symbol]


def test_a_grammar_whose_automaton_would_explode_is_refused():
    text = "layer word\nW -> {a | b} a" + " (a | b)" * 25 + "\nlayer phoneme\nsymbols a b\n"
    with pytest.raises(GrammarError, match="too large"):
        compile_columns(load_grammar(text))


def test_mangled_grammars_compile_or_give_a_message():
    rng, pieces, outcomes = random.Random(0), GOOD.replace("\n", " \n ").split(" "), set()
    for _ in range(300):
        mangled = list(pieces)
        for _ in range(rng.randint(1, 2)):
            place = rng.randrange(len(mangled))
            mangled[place : place + rng.randint(0, 2)] = rng.choices(pieces, k=rng.randint(0, 1))
        try:
            grammar = load_grammar(" ".join(mangled) + "\n")
            compile_columns(grammar)
            compile_variants(Variants(grammar), missing_score=-10)
            outcomes.add("compiled")
        except GrammarError as error:
            outcomes.add("placed" if error.place else "unplaced")
    assert outcomes == {"compiled", "placed"}


SYMBOLS = " ".join(f"s{number}" for number in range(1000))


@pytest.mark.parametrize(
    ("rule", "more", "message"),
    [
        ("(" * 31 + "s1" + ")" * 31, "", "nest at most 30"),
        ("(" * 100_000, "", "nest at most 30"),
        ("s1 / " + "s1 & " * 500 + "s1 _", "", "too many parts"),
        ("s1 {" + "s1 s2 | " * 3000 + "s2}", "", "5,000,000 links"),
        ("s1", "tier t\nALL -> ALL", "200,000 realisations"),
        ("s1", f"class BIG = ALL {SYMBOLS.upper()} x", "2000 classes, each of as many"),
    ],
    ids=["nesting", "endless nesting", "context", "links", "tier", "class"],
)
def test_a_grammar_past_a_limit_is_refused(rule, more, message):
    text = f"class ALL = {SYMBOLS}\nlayer word\nW -> {rule}\nlayer phoneme\nsymbols ALL\n{more}"
    with pytest.raises(GrammarError, match=message):
        compile_columns(load_grammar(text))


def test_an_accent_is_the_same_however_it_is_stored():
    grammar = load_grammar("layer word\nW -> e\u0303\nlayer phoneme\nsymbols \u1ebd\n")
    assert grammar.phonemes.symbols == ["#", "\u1ebd"]
