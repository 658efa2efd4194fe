import json
import random
from xml.etree import ElementTree

import pytest

from angie.evaluation.spot_reference import Reference, TimedWord
from angie.evaluation.spots import score_spots
from angie.formats.hits import COLUMNS, Hit, hit_ctm_line, tsv_line


def spoken(word, count):
    return [TimedWord(word, 10.0 * n, 10.0 * n + 1) for n in range(count)]


def ranked(keyword, ranking):
    """Hits from a string of + (true) and - (false), best first."""
    true = iter(range(len(ranking)))
    starts = [10.0 * next(true) if mark == "+" else 5.0 + 10 * n for n, mark in enumerate(ranking)]
    return [Hit("a", keyword, s, s + 1, 1 - n / 1000) for n, s in enumerate(starts)]


def reference(*words, hours=0.25):
    truth = Reference(seconds={"a": 3600 * hours})
    truth.add("a", words)
    return truth


def test_worked_figure_of_merit():
    score = score_spots(reference(*spoken("cat", 4)), ranked("cat", "++-+--+"), ["cat"])
    assert score.figure_of_merit == pytest.approx(65.0)


@pytest.mark.parametrize("seed", range(20))
def test_figure_of_merit_follows_the_nist_formula(seed):
    rng = random.Random(seed)
    ranking = "".join(rng.choices("+-", k=30))
    hours, count = (rng.randint(1, 20) + rng.uniform(0, 0.5)) / 10, ranking.count("+") + 2
    runs = (ranking + "-" * 30).split("-")
    recalls = [100 * len("".join(runs[: n + 1])) / count for n in range(30)]
    whole = int(10 * hours)
    expected = (sum(recalls[:whole]) + (10 * hours - whole) * recalls[whole]) / (10 * hours)
    truth = reference(*spoken("cat", count), hours=hours)
    score = score_spots(truth, ranked("cat", ranking), ["cat"])
    assert score.figure_of_merit == pytest.approx(expected)


def test_keywords_weigh_by_their_counts():
    truth = reference(*spoken("cat", 3), *spoken("dog", 1))
    score = score_spots(truth, ranked("cat", "+++"), ["cat", "dog", "emu"])
    assert score.figure_of_merit == pytest.approx(75)


def test_an_occurrence_is_claimed_once_and_only_by_covering_its_middle():
    hits = [
        Hit("a", "Cat", 0.6, 1.0, 0.9),
        Hit("a", "cat", 0.4, 0.6, 0.8),
        Hit("a", "cat", 0, 1, 0.7),
    ]
    (judged,) = score_spots(reference(*spoken("cat", 1)), hits, ["cat"]).keywords
    assert judged.true.tolist() == [False, True, False]


def test_phrases_match_but_longer_words_and_possessives_do_not():
    truth = reference(TimedWord("New", 0, 1), TimedWord("York,", 1, 2), TimedWord("york's", 3, 4))
    hits = [Hit("a", "new york", 0, 2, 1), Hit("a", "york", 3, 4, 1)]
    phrase, word = score_spots(truth, hits, ["new york", "york"]).keywords
    assert (phrase.occurrences, phrase.counts(0)) == (1, (1, 0))
    assert (word.occurrences, word.counts(0)) == (1, (0, 1))


def test_ties_never_flatter():
    hits = [Hit("a", "cat", 0, 1, 0.5), Hit("a", "cat", 5, 6, 0.5)]
    score = score_spots(reference(*spoken("cat", 1)), hits, ["cat"])
    assert score.figure_of_merit == pytest.approx(60)
    assert score.curve().misses_at(0.5) == 1


def test_term_weighted_value():
    truth = reference(*spoken("cat", 4), hours=1)
    curve = score_spots(truth, ranked("cat", "++-+"), ["cat"]).curve()
    assert curve.value_at(0) == pytest.approx(0.75 - 999.9 / 3596)
    assert curve.values.max() == pytest.approx(0.5)


@pytest.fixture
def files(tmp_path):
    words = [timed._asdict() for timed in spoken("cat", 4)]
    records = [{"id": "a", "duration": 900, "words": words}, {"id": "b", "error": "no fit"}]
    (tmp_path / "reference").write_text("\n".join(map(json.dumps, records)))
    (tmp_path / "keywords").write_text("cat\n")
    return tmp_path


@pytest.mark.parametrize(
    ("heading", "line"),
    [
        ("", lambda hit: json.dumps(hit.to_json())),
        ("\t".join(COLUMNS), tsv_line),
        ("", hit_ctm_line),
    ],
)
def test_the_command_reads_each_form_of_result(angie, files, heading, line):
    (files / "hits").write_text("\n".join([heading, *map(line, ranked("cat", "++-+--+"))]))
    run = angie("score", "spots", files / "reference", files / "hits", "--plot", files / "det.svg")
    assert run.status == 0
    assert "figure of merit 65.0" in run.out
    assert "all keywords" in "".join(ElementTree.parse(files / "det.svg").getroot().itertext())


def test_an_occurrence_without_times_is_missed(angie, files):
    (files / "hits").write_text("\n".join(map(hit_ctm_line, ranked("cat", "++++"))))
    (files / "text").write_text("a cat cat cat cat\nb the cat\n")
    options = "--transcripts", files / "text", "--keywords", files / "keywords", "--format", "json"
    (summary,) = angie("score", "spots", files / "reference", files / "hits", *options).records
    assert summary["figure_of_merit"] == pytest.approx(80)


@pytest.mark.parametrize("line", ['{"id": "a"}', "{broken", "a 1 nan 1 cat", "just words"])
def test_a_bad_hit_is_named_with_its_line(angie, files, line):
    (files / "hits").write_text(f"\n{line}\n")
    run = angie("score", "spots", files / "reference", files / "hits")
    assert run.status == 2
    assert "hits:2" in run.err


@pytest.mark.parametrize("option", ["--threshold=50", "--threshold=nan", "--hours=inf"])
def test_an_impossible_figure_is_refused(angie, files, option):
    (files / "hits").write_text("a 1 0 1 cat 0.9\n")
    run = angie("score", "spots", files / "reference", files / "hits", option)
    assert run.status == 2
    assert option.partition("=")[0] in run.err
