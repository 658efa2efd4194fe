"""Trains on a made-up language whose phones are chords, so that every boundary is known."""

import numpy as np
import pytest
import soundfile

from angie import Aligner
from angie.acoustics.loading import load_front_end
from angie.cli.main import main
from angie.formats.audio import SAMPLE_RATE, read_audio
from angie.formats.recordings import find_recordings
from angie.jobs.words.vocabulary import Vocabulary
from angie.sublexical.language import Language
from angie.training.acoustics.corpus import Corpus
from angie.training.acoustics.labelling import STATES, Labeller
from angie.training.acoustics.pipeline import train_acoustics
from tools.data import ROOT

CHORDS = {"a": (700, 1200), "i": (300, 2300), "u": (350, 800), "m": (200, 1600), "s": (4000, 6000)}
WORDS = ["ma", "si", "su", "mis", "sam", "umi", "asu", "mus", "sima"]


def say(words, rng):
    """The samples, and the time at which each word ends."""
    pieces, ends = [np.zeros(3000)], []
    for word in words:
        for phone in word:
            times = np.arange(rng.integers(1000, 2200)) / SAMPLE_RATE
            pieces.append(sum(0.2 * np.sin(2 * np.pi * hertz * times) for hertz in CHORDS[phone]))
        ends.append(sum(map(len, pieces)) / SAMPLE_RATE)
    samples = np.concatenate([*pieces, np.zeros(3000)])
    return samples + rng.normal(0, 0.003, len(samples)), ends


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Holds the language's `model`, with no acoustics yet, and its `speech`."""
    folder, rng = tmp_path_factory.mktemp("chords"), np.random.default_rng(0)
    (folder / "words.dict").write_text("".join(f"{word} {' '.join(word)}\n" for word in WORDS))
    command = ["train", "lexicon", folder / "words.dict", "--out", folder / "model", "--no-network"]
    with pytest.raises(SystemExit, match="0"):
        main(list(map(str, command)))
    (folder / "speech").mkdir()
    for number in range(24):
        words = rng.choice(WORDS, 3)
        path = folder / "speech" / f"{number}.wav"
        soundfile.write(path, say(words, rng)[0], SAMPLE_RATE)
        path.with_suffix(".lab" if number % 2 else ".txt").write_text(" ".join(words).title() + ".")
    return folder


def assert_aligns(model, acoustics):
    words = ["sam", "umi", "su", "mis", "asu"]
    samples, ends = say(words, np.random.default_rng(9))
    found = Aligner(model, acoustics).align((samples, SAMPLE_RATE), " ".join(words)).words
    assert [word.end for word in found] == pytest.approx(ends, abs=0.04)


def test_a_flat_start_learns_another_language_and_names_what_it_left_out(angie, folder, tmp_path):
    (tmp_path / "bad").mkdir()
    (tmp_path / "bad" / "broken.wav").write_text("no sound")
    (tmp_path / "bad" / "broken.lab").write_text("ma")
    soundfile.write(tmp_path / "bad" / "unlabelled.wav", np.zeros(8000), SAMPLE_RATE)
    out, sources = tmp_path / "out", (folder / "speech", tmp_path / "bad")
    run = angie(
        "train", "acoustics", *sources, "--model", folder / "model", "--out", out, "--no-neural"
    )
    assert run.status == 1
    assert "left out: broken: " in run.err
    assert "left out: unlabelled: it has no transcript" in run.err
    assert "Gaussian mixtures: 13 of 13" in run.err
    assert sorted(path.name for path in tmp_path.iterdir()) == ["bad", "out"]
    assert load_front_end(None, out).name == "gaussian"
    assert_aligns(out, None)


def test_an_interrupted_run_resumes_to_the_same_head(folder, tmp_path, need_module, monkeypatch):
    need_module("torch")
    from angie.training.acoustics import epochs, flat_start

    def train(name):
        recordings = find_recordings([folder / "speech"]).recordings
        assert not train_acoustics(recordings, tmp_path / name, model=folder / "model", copies=2)
        return load_front_end("neural", tmp_path / name).fingerprint

    def write_and_stop(path, arrays, header):
        write(path, arrays, header)
        if path.stem == "head-1":
            raise KeyboardInterrupt

    write = epochs.write_arrays
    monkeypatch.setattr(epochs, "SHARDS_TOGETHER", 1)
    monkeypatch.setattr(flat_start, "PASSES", flat_start.PASSES[:5])
    whole = train("whole")
    assert_aligns(tmp_path / "whole", "neural")
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(epochs, "write_arrays", write_and_stop)
        train("resumed")
    assert not (tmp_path / "resumed").exists()
    monkeypatch.setattr(flat_start, "fit_mixtures", None)  # Finished steps are not done again.
    assert train("resumed") == whole


def test_a_folder_that_is_no_model_is_refused_before_training(angie, folder):
    run = angie("train", "acoustics", folder / "speech", "--out", folder / "speech", "--no-neural")
    assert (run.status, "Gaussian" in run.err) == (2, False)
    assert "is not a model" in run.err


def test_audio_with_no_transcripts_is_too_little(angie, tmp_path):
    soundfile.write(tmp_path / "a.wav", np.zeros(8000), SAMPLE_RATE)
    run = angie("train", "acoustics", tmp_path / "a.wav", "--out", tmp_path / "out", "--no-neural")
    assert run.status == 2
    assert "too little usable transcribed speech" in run.err


def test_the_head_relabels_an_utterance_that_was_encoded_in_pieces(tmp_path, need_module):
    need_module("torch")
    from angie.training.acoustics.rounds import Rounds

    sample = ROOT / "corpora" / "samples" / "flight.flac"
    speech = read_audio(sample)
    speech = speech[: len(speech) // 160 * 160]
    soundfile.write(tmp_path / "long.wav", np.tile(speech, 3), SAMPLE_RATE)
    (tmp_path / "long.txt").write_text(sample.with_suffix(".txt").read_text() * 3)
    language = Language()
    recordings = find_recordings([tmp_path / "long.wav"]).recordings
    corpus = Corpus(recordings, Vocabulary(language), tmp_path, None)
    rounds = Rounds(corpus, Labeller(language), copies=1, jobs=1)
    rounds.encode()
    first, _, third = rounds.relabel(load_front_end(), 0)["long"].reshape(3, -1) // STATES
    assert len(set(first)) > 15
    assert (first == third).mean() > 0.85
    after_edge = np.diff(first, prepend=0).astype(bool) & (first >= len(language.phones))
    words = len(sample.with_suffix(".txt").read_text().split())
    assert words - 4 <= after_edge.sum() < words  # the others follow a pause
