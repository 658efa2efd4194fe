import subprocess
from collections import Counter
from math import exp

import pytest
from tiny_grammar import TINY, write

from angie import Parser
from angie.formats.dictionary import parse_dictionary
from angie.jobs.development.explain import Explainer
from angie.jobs.development.generate import random_words, surface_pronunciations
from angie.jobs.development.trial import Trial
from angie.jobs.words.vocabulary import Said, Term


def test_words_are_drawn_as_often_as_their_probability():
    words = list(random_words(Trial(TINY.replace(" {SYLLABLE}", "")), 8000))
    counts, scores = Counter(w.phonemes for w in words), {w.phonemes: w.score for w in words}
    assert len(counts) == 4 * 2 * 2
    assert sum(map(exp, scores.values())) == pytest.approx(1, abs=1e-4)
    for phonemes, count in counts.items():
        assert count / len(words) == pytest.approx(exp(scores[phonemes]), abs=0.015)


def test_a_light_rule_is_seldom_drawn():
    trial = Trial(TINY + "layer word\nWORD -> ODD <0.0001>\nlayer syllable\nODD -> ONSET\n")
    assert not any(word.units == ["ODD"] for word in random_words(trial, 200))


def test_a_seed_gives_the_same_spelled_words(angie):
    first, again, other = (
        angie("grammar", "generate", "--count", 5, "--seed", seed, "--format", "json").records
        for seed in (1, 1, 2)
    )
    assert first == again != other
    assert all(word["spelling"] and word["phonemes"] for word in first)


def test_surface_pronunciations_follow_the_rules_weights():
    trial = Trial(TINY + "tier phone\na -> - / _ #\nn -> n n\n")
    symbols = tuple(trial.grammar.phonemes.ids[each] for each in "nita")
    term = Term("nita", [Said(("nita",), symbols, 0.0, (), ())])
    ways = dict(surface_pronunciations(trial.language, term, 20))
    assert len(ways) == 8
    assert sum(ways.values()) == pytest.approx(1, abs=1e-5)
    assert ways["n n i dx a"] == pytest.approx(1 / 2 * 3 / 4 * 1 / 2)


def test_surface_pronunciations_make_a_kaldi_dictionary(angie):
    run = angie("grammar", "generate", "--word", "water", "--word", "陶", "--format", "lexiconp")
    entries = parse_dictionary(run.out, "lexiconp")
    assert (run.status, len(entries), entries[0].probability) == (1, 5, 1)
    assert "dx" in entries[0].phonemes


def test_openfst_finds_the_same_path_and_cost(angie, need_program, tmp_path):
    def fst(*command, given=b""):
        program = need_program(command[0])
        return subprocess.run(
            [program, *command[1:]], input=given, capture_output=True, check=True, cwd=tmp_path
        ).stdout

    assert angie("grammar", "export", "--out", tmp_path).status == 0
    tables = "--isymbols=phonemes.syms", "--osymbols=columns.syms"
    fst("fstcompile", *tables, "columns.fst.txt", "columns.fst")
    parser = Parser()
    for phonemes in ("K AE1 M P ER0 Z", "IH1 N T R AH0 S T IH0 D", "S K W EH1 L CH T"):
        parse = parser.parse_phones(phonemes)
        marked = [node.label for node in parse.words[0].tree.in_layer("phoneme")] + ["#"]
        text = "".join(f"{n} {n + 1} {each}\n" for n, each in enumerate(marked)) + str(len(marked))
        result = fst("fstcompile", "--acceptor", tables[0], given=text.encode())
        for step in (["fstcompose", "-", "columns.fst"], ["fstshortestpath"], ["fsttopsort"]):
            result = fst(*step, given=result)
        arcs = [
            line.split() for line in fst("fstprint", *tables, given=result).decode().splitlines()
        ]
        labels = "/".join(arc[3] for arc in arcs[:-2]).split("/")
        assert labels == [node.label for node in parse.words[0].tree.walk()]
        assert sum(float(arc[4]) for arc in arcs if arc[4:]) == pytest.approx(
            -parse.score, abs=1e-3
        )


def test_an_explanation_adds_up(angie):
    (record,) = angie("parse", "--phones", "K AE1 T S", "--explain", "--format", "json").records
    columns, runner_up = record["explanation"]["columns"], record["explanation"]["runner_up"]
    terms = [term for each in columns for term in (each["advancement"], *each["trigrams"])]
    assert sum(term["score"] for term in terms) == pytest.approx(record["score"], abs=1e-3)
    assert [term["event"] for term in terms[:2]] == ["P(k! | #)", "P(ONSET | k!, #)"]
    losses = [float(reason.split()[0]) for reason in runner_up["reasons"]]
    assert sum(losses) == pytest.approx(runner_up["margin"], abs=0.02)


def test_a_grammar_without_counts_is_explained_by_its_weights(tmp_path):
    parser = Parser(grammar=write(tmp_path, "tiny.grammar", TINY))
    parse = parser.parse_phones("A N A", nbest=2)
    explanation = Explainer(parser.language).explain(parse, *parse.alternatives)
    assert explanation.other == pytest.approx(0, abs=1e-4)
    assert explanation.runner_up.margin > 0
