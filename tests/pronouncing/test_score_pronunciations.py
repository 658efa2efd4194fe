import json

import pytest

REFERENCE = "CAT\tK AE T\nREAD\tR IY D\nREAD\tR EH D\nDOG\tD AO G\nBIRD\tB ER D\n"


@pytest.fixture
def score(angie, tmp_path):
    def run(reference, result, *options):
        (tmp_path / "reference").write_text(reference)
        (tmp_path / "result").write_text(result)
        paths = tmp_path / "reference", tmp_path / "result"
        return angie("score", "pronunciations", *paths, "--format", "json", *options)

    return run


def test_a_worked_example(score):
    run = score(REFERENCE, "cat K AE1 T\nread R EH1 D\ndog D AA1 G\ndog D AO1 G\n")
    assert run.records[0] == {
        "words": 4,
        "word_error": 2 / 4,
        "symbol_error": (1 + 3) / 12,
        "nbest_error": 1 / 4,
        "missing": ["bird"],
        "stress": False,
    }


def test_stress_counts_where_the_reference_marks_it(score):
    result = json.dumps({"input": "cat", "pronunciations": [{"phonemes": "K AE2 T"}]})
    assert score("cat K AE1 T", result).records[0]["word_error"] == 1
    assert score("cat K AE1 T", result, "--no-stress").records[0]["word_error"] == 0


def test_spellings_are_scored_by_sound(score):
    result = json.dumps({"input": "N AY T", "spellings": [{"spelling": "knight"}]})
    record = score("night N AY T\nknight N AY T\nday D EY\n", result).records[0]
    assert (record["words"], record["word_error"]) == (2, 0.5)


def test_a_bad_record_is_named(score):
    run = score(REFERENCE, '{"input": "x", "error": "?"}\n{"pronunciations": [3]}\n')
    assert run.status == 2
    assert "result:2" in run.err
