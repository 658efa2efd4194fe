import random
import re
import subprocess

import pytest


def test_totals_agree_with_sclite(angie, need_program, tmp_path):
    generator = random.Random(0)
    for name in ("ref", "hyp"):
        lines = (
            " ".join(generator.choices(["a", "B", "b", "it's", "d"], k=generator.randint(0, 12)))
            + f" (s_{number})\n"
            for number in range(200)
        )
        (tmp_path / name).write_text("".join(lines))
    command = [need_program("sctk"), "sclite", "-r", "ref", "trn", "-h", "hyp", "trn"]
    command += ["-i", "spu_id", "-o", "rsum", "stdout"]
    report = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
    theirs = re.findall(r"\d+", re.search(r"\| Sum .*", report.stdout)[0])
    (ours,) = angie(
        "score", "words", tmp_path / "ref", tmp_path / "hyp", "--format", "json"
    ).records
    keys = ["utterances", "words", "correct", "substitutions", "deletions", "insertions"]
    assert [ours[key] for key in keys] == list(map(int, theirs[:6]))
    assert ours["wrong_utterances"] == int(theirs[7])


@pytest.mark.parametrize(
    "result",
    [
        "one the hat sat down\r\n\r\ntwo\r\n",
        "\ufeffthe hat sat down (one)\n(two)\n",
        '{"id": "one", "text": "the hat sat down"}\n{"id": "two", "error": "cut off"}\n',
        "one\tTHE HAT SAT DOWN\n",
    ],
)
def test_every_form_of_result(angie, tmp_path, result):
    (tmp_path / "text").write_text("one The cat sat.\ntwo Hello!\n")
    (tmp_path / "result").write_text(result, encoding="utf-8")
    run = angie(
        "score", "words", tmp_path, tmp_path / "result", "--strip-punctuation", "--alignments"
    )
    assert run.out.startswith("word error 75.0% of 4 words: 1 substituted, 1 deleted, 1 inserted")
    assert "one the [cat -> hat] sat [- -> down]" in run.out


def test_unrelated_files_are_refused(angie, tmp_path):
    (tmp_path / "a").write_text("one a\n")
    (tmp_path / "b").write_text("two a\n")
    run = angie("score", "words", tmp_path / "a", tmp_path / "b")
    assert run.status == 2
    assert "no id in common" in run.err


def test_vowel_signs_are_no_punctuation(angie, tmp_path):
    (tmp_path / "a").write_text("one किताब, दिन।\n", "utf-8")
    (tmp_path / "b").write_text("one किताब दान\n", "utf-8")
    run = angie("score", "words", tmp_path / "a", tmp_path / "b", "--strip-punctuation")
    assert run.out.startswith("word error 50.0% of 2 words")
