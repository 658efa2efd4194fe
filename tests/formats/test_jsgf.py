import math
import random

import pytest

from angie.errors import AngieError, GrammarError
from angie.formats.jsgf.reader import parse_jsgf, read_jsgf
from angie.sentence.parser import SentenceParser

HEAD = "#JSGF V1.0;\ngrammar com.acme.test;\n"


def parser_of(rules):
    return SentenceParser(parse_jsgf(HEAD + rules))


@pytest.mark.parametrize(
    ("rules", "inside", "outside"),
    [
        (
            "public <s> = hello | (one | two)+ mile;",
            ["hello", "one two mile"],
            ["one hello", "mile"],
        ),
        ("public <a> = yes; public <b> = no; <c> = maybe;", ["yes", "no"], ["maybe", "yes no"]),
        ("public <s> = a <NULL> b | c <VOID> | <VOID>* d;", ["a b", "d"], ["c", ""]),
        ("public <s> = [a] <e>*; <e> = <NULL> | [b];", ["", "a", "a b b"], ["b a"]),
        ("public <s> = <loop> | x; <loop> = y <loop>;", ["x"], ["y", "y y"]),
        ("public <s> = <VOID>;", [], ["", "a"]),
        ("public <s> = /0/ a | / 3.14e3 / b | /8f/ c;", ["b", "c"], ["a"]),
        ('public <s> = "New York" | "say \\"" | and/or;', ["new york", 'say "', "and/or"], ["new"]),
        ("/** @author x */ public <s> = a /* b; */ c; // d", ["a c"], ["a b c"]),
        ("public <s> = public grammar import;", ["public grammar import"], []),
        ("public <a+b;(c)> = <test.x> <com.acme.test.x>; <x> = I’d;", ["i'd I'D"], ["i'd"]),
        ("public <s> = a b* c+;", ["a c", "a b b c c"], ["a b a b c"]),
    ],
)
def test_language(rules, inside, outside):
    parser = parser_of(rules)
    assert [s for s in inside + outside if parser.parse(s.split())] == inside


def test_weights_are_relative():
    parser = parser_of("public <s> = /6/ a | /2/ b [c];")
    assert math.exp(parser.parse(["a"]).score) == pytest.approx(0.75)
    assert math.exp(parser.parse(["b"]).score) == pytest.approx(0.125)


def test_tags_belong_to_their_rule():
    parser = parser_of(r"public <s> = <act> {do} {a\}b} [now {late}]; <act> = on {1} | <NULL> {0};")
    act = {"rule": "act", "children": ["on"], "tags": ["1"]}
    whole = {"rule": "s", "children": [act], "tags": ["do", "a}b"]}
    assert parser.parse(["on"]).tree.to_json() == {"rule": None, "children": [whole]}
    assert [p.tags for p in parser.parse(["now"]).tree.walk()] == [
        (),
        ("do", "a}b", "late"),
        ("0",),
    ]


@pytest.fixture
def package(tmp_path):
    folder = tmp_path / "com" / "acme"
    folder.mkdir(parents=True)
    (folder / "pants.gram").write_text("grammar com.acme.pants; public <color> = blue; <x> = no;")
    (folder / "shirts.jsgf").write_text(
        "grammar com.acme.shirts; import <com.acme.test.s>;"
        "public <color> = <x>; public <more> = and <s>; <x> = white;"
    )

    def read(rules, where=tmp_path):
        (where / "test.jsgf").write_text(HEAD + rules)
        return SentenceParser(read_jsgf(where / "test.jsgf"))

    return read


def test_imports(package, tmp_path):
    rules = (
        "import <com.acme.pants.color>; import <com.acme.shirts.*>;"
        "public <s> = <pants.color> <com.acme.shirts.color> [<more>]; <x> = unused;"
    )
    for folder in (tmp_path, tmp_path / "com" / "acme"):
        parser = package(rules, folder)
        assert parser.parse(["blue", "white"]).tree.slots["com.acme.shirts.x"] == "white"
        assert parser.parse(["blue", "white", "and", "blue", "white"])
        assert not parser.parse(["blue"])
    assert package("public <s> = <com.acme.pants.color>;").words == ["blue"]
    assert package("import <com.acme.pants.*>; public <s> = <color>; <color> = red;").words == [
        "red"
    ]


@pytest.mark.parametrize(
    ("rules", "message"),
    [
        ("public <s> = a", r"jsgf:3:\d+: unexpected end of the file; expected .*;"),
        ("public <s> = a | | b;", r"jsgf:3:18: unexpected '\|'; expected .*a word"),
        ("public <s> = ( );", "expected"),
        ('public <s> = "a;', "unexpected"),
        ("public <s> = <a> <b>;", r"(?s)<a> is not defined.*\^.*<b> is not defined"),
        ("public <s> = a;\n<s> = b;", "jsgf:4:1: <s> is already defined on line 3"),
        ("<s> = a;", "no rule is public"),
        ("public <NULL> = a;", "cannot be NULL"),
        ("public <s> = /1/ a | b;", "all must have one"),
        ("public <s> = /-1/ a | /1/ b;", "0 or more"),
        ("public <s> = /0/ a | /0/ b;", "above 0"),
        ("import <com.acme.pants.x>; public <s> = a;", "no public rule <x>"),
        ("import <hats.*>; public <s> = a;", "no grammar hats"),
        ("import <../../x.*>; public <s> = a;", "expected <grammar.rule>"),
        (
            "import <com.acme.pants.*>; import <com.acme.shirts.*>; public <s> = <color>;",
            "ambiguous",
        ),
        ("public <s> = " + "[" * 5000 + "a" + "]" * 5000 + ";", "may nest 100 deep"),
    ],
    ids=lambda value: value[:30],
)
def test_faults_are_named(package, rules, message):
    with pytest.raises(GrammarError, match=message):
        package(rules)


@pytest.mark.parametrize(
    "data",
    [
        "#JSGF V1.0 ISO8859-1 fr;\ngrammar g;\npublic <s> = café;".encode("latin-1"),
        "\ufeff#JSGF v1.0 UTF-8;\r\n\r\ngrammar g;\r\npublic <s> = CAFÉ;\r\n".encode(),
        "// mine\n\n#JSGF V1.0;\rpublic <s> = café;".encode(),
    ],
)
def test_files_as_saved(tmp_path, data):
    (tmp_path / "g.jsgf").write_bytes(data)
    assert SentenceParser(read_jsgf(tmp_path / "g.jsgf")).words == ["café"]


def test_damaged_grammars_fail_cleanly():
    text = HEAD + 'public <s> = /2/ a {t} <s>* | /1/ ["b c" <u>]+; <u> = <NULL> | (d | <s>);'
    generator, refused = random.Random(0), 0
    for _ in range(400):
        letters = list(text)
        for _ in range(2):
            letters[generator.randrange(len(text))] = generator.choice([*text, "", ""])
        try:
            SentenceParser(parse_jsgf("".join(letters))).fragments(["a", "b", "c", "d"])
        except AngieError:
            refused += 1
    assert 100 < refused < 400


def test_a_file_past_the_limit_is_refused(tmp_path):
    (tmp_path / "g.jsgf").write_text("public <s> = a;" + " " * 10_000_000)
    with pytest.raises(GrammarError, match="may hold 10,000,000 bytes"):
        read_jsgf(tmp_path / "g.jsgf")
