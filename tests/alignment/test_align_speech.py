"""`angie align` and `angie phones` on the synthetic samples and on real speech."""

import shutil
import subprocess
from itertools import pairwise
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
import soundfile

from angie import Aligner, PhoneRecognizer
from angie.evaluation.phones import (
    TIMIT_FOLDING,
    score_phones,
)
from angie.formats.phone_map import read_phone_map
from angie.formats.phone_strings import read_phone_strings, read_timit_labels
from angie.formats.recordings import find_recordings
from angie.formats.textgrid import textgrid

SAMPLES = Path(__file__).parents[2] / "corpora" / "samples"
CAMPERS = SAMPLES / "campers.flac"

PRAAT_SCRIPT = """
Read from file: "grid.TextGrid"
tiers = Get number of tiers
for tier to tiers
    name$ = Get tier name: tier
    intervals = Get number of intervals: tier
    for interval to intervals
        first = Get start time of interval: tier, interval
        last = Get end time of interval: tier, interval
        label$ = Get label of interval: tier, interval
        appendInfoLine: name$, tab$, first, tab$, last, tab$, label$
    endfor
endfor
"""


@pytest.fixture(scope="module")
def aligner():
    return Aligner()


@pytest.fixture
def praat_reads(need_program, tmp_path):
    def read(text):
        (tmp_path / "grid.TextGrid").write_text(text, encoding="utf-8")
        (tmp_path / "read.praat").write_text(PRAAT_SCRIPT)
        command = [need_program("praat_nogui"), "--utf8", "--no-pref-files", "--run", "read.praat"]
        tiers = {}
        for line in subprocess.check_output(command, cwd=tmp_path, encoding="utf-8").splitlines():
            name, start, end, label = line.split("\t")
            tiers.setdefault(name, []).append((float(start), float(end), label))
        return tiers

    return read


def test_praat_reads_awkward_labels(praat_reads):
    intervals = [(0.0000625, 0.5, 'say "café"'), (0.5, 0.5, "gone"), (0.5, 1.0037, '! "')]
    assert praat_reads(textgrid({"words": intervals, "none": []}, 0.0, 1.0037)) == {
        "words": [(0, 0.0000625, ""), intervals[0], intervals[2]],
        "none": [(0, 1.0037, "")],
    }


def test_a_clip_with_speech_to_its_last_sample(angie, aligner, praat_reads, tmp_path):
    boiled = aligner.align(CAMPERS, CAMPERS.with_suffix(".txt").read_text()).words[2]
    samples, rate = soundfile.read(CAMPERS)
    end = round(boiled.end * rate)
    soundfile.write(tmp_path / "clip.wav", np.pad(samples[:end], (16_000, 0))[-16_059:], rate)
    run = angie(
        "align", tmp_path / "clip.wav", "--text", '"The campers" boiled', "--format", "TextGrid"
    )
    tiers = praat_reads(run.out)
    assert list(tiers) == ["words", "morphs", "syllables", "phones"]
    assert [label for _, _, label in tiers["words"] if label] == ["the", "campers", "boiled"]
    word_edges = {time for start, end, _ in tiers["words"] for time in (start, end)}
    for tier in tiers.values():
        assert (tier[0][0], tier[-1][1]) == (0, 16_059 / rate)
        assert all(left[1] == right[0] for left, right in pairwise(tier))
        assert word_edges <= {time for start, end, _ in tier for time in (start, end)}


def test_an_unknown_word_is_guessed_aligned_and_reported(angie):
    run = angie("align", SAMPLES / "zorblat.flac", "--format", "json")
    (record,) = run.records
    spoken = "doctor zorblat paid twenty dollars for the third ticket"
    assert " ".join(word["word"] for word in record["words"]) == spoken
    assert [word["word"] for word in record["words"] if word["guessed"]] == ["zorblat"]
    assert "guessed: zorblat" in run.err
    assert 0.3 < record["words"][1]["end"] - record["words"][1]["start"] < 0.9
    assert 0.7 < record["speaking_rate"] < 1.5


@pytest.mark.parametrize("acoustics", ["neural", "gaussian"])
def test_one_wrong_transcript_of_three_is_a_named_failure(angie, tmp_path, acoustics):
    shutil.copytree(SAMPLES, tmp_path / "in")
    (tmp_path / "in" / "flight.txt").write_text("Please water my tomatoes while we are on holiday.")
    options = ["--format", "textgrid", "--out", tmp_path / "out", "--acoustics", acoustics]
    run = angie("align", tmp_path / "in", *options)
    assert run.status == 1
    assert "flight: the transcript does not fit" in run.err
    assert {path.name for path in (tmp_path / "out").iterdir()} == {
        "campers.TextGrid",
        "zorblat.TextGrid",
    }


@pytest.mark.parametrize("command", ["align", "phones"])
def test_alone_and_in_a_batch_give_identical_results(angie, command):
    batch = angie(command, SAMPLES, "--format", "json", "--jobs", 2).records
    assert (
        batch[1:2]
        == angie(command, SAMPLES / "flight.flac", "--format", "json", "--jobs", 1).records
    )


def test_twice_through_one_object_gives_identical_results(aligner):
    text = CAMPERS.with_suffix(".txt").read_text()
    first = aligner.align(CAMPERS, text)
    aligner.align_recording(find_recordings([SAMPLES / "zorblat.flac"]).recordings[0])
    assert aligner.align(soundfile.read(CAMPERS, dtype="float32"), text) == first


def test_a_kaldi_segment_is_timed_from_the_start_of_its_file(angie, aligner, tmp_path):
    whole = aligner.align(CAMPERS, CAMPERS.with_suffix(".txt").read_text()).words
    (tmp_path / "wav.scp").write_text(f"tape {CAMPERS}\n")
    (tmp_path / "segments").write_text(f"late tape {whole[6].start} -1\nlost tape 90 95\n")
    (tmp_path / "text").write_text("late and waited for better weather\nlost hello\n")
    run = angie("align", tmp_path, "--format", "ctm")
    rows = [line.split() for line in run.out.splitlines()]
    assert [float(row[2]) for row in rows] == pytest.approx([w.start for w in whole[6:]], abs=0.05)
    assert "failed: lost" in run.err


def test_transcripts_that_are_missing_or_misplaced(angie, tmp_path):
    (tmp_path / "text").write_text("campers.flac " + CAMPERS.with_suffix(".txt").read_text())
    run = angie("align", SAMPLES, "--transcripts", tmp_path / "text", "--format", "json")
    assert ["error" in record for record in run.records] == [False, True, True]
    (tmp_path / "text").write_text("tents The campers\n")
    assert "such as 'campers'" in angie("align", SAMPLES, "--transcripts", tmp_path / "text").err
    assert angie("align", SAMPLES, "--text", "hello").status == 2
    assert angie("align", SAMPLES, "--format", "textgrid").status == 2


def test_the_picture_has_the_tree_and_the_spectrogram(angie, tmp_path):
    assert angie("align", CAMPERS, "--out", tmp_path / "campers.svg").status == 0
    picture = ElementTree.parse(tmp_path / "campers.svg")
    assert picture.find(".//{*}image").get("href").startswith("data:image/png;base64,iVBOR")
    assert {"ONSET", "ae+"} <= {text.text for text in picture.findall(".//{*}text")}


def test_durations_are_trained_from_alignments(angie, tmp_path):
    angie("align", SAMPLES, "--out", tmp_path / "aligned.jsonl")
    assert (
        angie("train", "durations", tmp_path / "aligned.jsonl", "--out", tmp_path / "m").status == 0
    )
    records = angie("align", SAMPLES, "--model", tmp_path / "m", "--format", "json").records
    assert np.mean([record["speaking_rate"] for record in records]) == pytest.approx(1, abs=0.1)


def test_phones_shows_the_words_that_it_found(angie):
    (record,) = angie("phones", CAMPERS, "--format", "json").records
    assert {"little", "water"} <= {word["word"] for word in record["words"]}
    assert "dx" in {phone["phone"] for phone in record["phones"]}
    assert all(a["end"] == b["start"] for a, b in pairwise(record["phones"]))
    assert record["phones"][-1]["end"] == pytest.approx(soundfile.info(CAMPERS).duration)


def test_phones_hears_nothing_in_silence():
    result = PhoneRecognizer().phones((np.zeros(32_000, np.float32), 16_000))
    assert ([phone.label for phone in result.phones], result.words) == (["sil"], [])


@pytest.fixture(scope="module")
def timit(shared_data):
    folder = shared_data / "speech" / "timit-dev"
    return find_recordings([folder]).recordings[::4], folder / "labels"


def test_word_edges_agree_with_the_phoneticians(aligner, timit):
    recordings, labels = timit
    errors = []
    for recording in recordings:
        marked = read_timit_labels(labels / f"{recording.id}.wrd")
        words = aligner.align_recording(recording).words
        for word, (start, end, _) in zip(words, marked, strict=True):
            errors += [abs(word.start - start / 16_000), abs(word.end - end / 16_000)]
    assert np.mean(errors) < 0.025


@pytest.mark.parametrize("options", [{}, {"durations": True}, {"lm": "trigram"}], ids=str)
def test_phones_agree_with_the_phoneticians(timit, options):
    recordings, labels = timit
    recognizer, marked = PhoneRecognizer(**options), read_phone_strings(labels)
    heard = {each.id: [p.label for p in recognizer.phones(each.path).phones] for each in recordings}
    score = score_phones({key: marked[key] for key in heard}, heard, read_phone_map(TIMIT_FOLDING))
    assert score.counts.error_rate < 0.25
