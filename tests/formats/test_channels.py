import numpy as np
import pytest
import soundfile
from praatio.textgrid import openTextgrid
from scipy.signal import fftconvolve

from angie import Recognizer
from angie.formats.audio import SAMPLE_RATE, read_audio
from angie.formats.channels import channels_to_hear
from tools.data import ROOT

SAMPLES = ROOT / "corpora" / "samples"
ANN, BO = (read_audio(SAMPLES / f"{name}.flac")[:60_000] for name in ("campers", "flight"))
FIRST, SECOND = np.append(ANN, 0 * BO), np.append(0 * ANN, BO)
HISS = np.random.default_rng(0).normal(0, ANN.std(), len(ANN))


def in_a_room(sound, seed):
    echo = np.random.default_rng(seed).normal(size=8000) * np.logspace(0, -3, 8000)
    return fftconvolve(sound, echo / np.linalg.norm(echo))[: len(sound)]


@pytest.mark.parametrize(
    ("channels", "heard"),
    [
        ([ANN, BO], [1, 2]),
        ([FIRST, SECOND / 300], [1, 2]),
        ([ANN, ANN, BO], [1, 3]),
        ([0 * ANN, ANN], [2]),
        ([ANN, HISS], [1]),
        ([ANN, -ANN], [None]),
        ([in_a_room(ANN, 1), in_a_room(ANN, 2)], [None]),
        ([FIRST + in_a_room(SECOND, 1) / 10, SECOND + in_a_room(FIRST, 2) / 10], [None]),
        ([HISS, 0 * HISS], [None]),
    ],
    ids=lambda value: str(value) if np.ndim(value) == 1 else "",
)
def test_only_channels_with_speakers_of_their_own_are_heard_apart(channels, heard):
    assert channels_to_hear((np.stack(channels, axis=1), SAMPLE_RATE)) == heard


def test_a_span_and_a_chosen_channel_are_heeded(tmp_path):
    soundfile.write(call := tmp_path / "call.wav", np.stack([FIRST, SECOND], axis=1), SAMPLE_RATE)
    assert channels_to_hear(call) == [1, 2]
    assert channels_to_hear(call, end=3.0) == [1]
    assert channels_to_hear(call, start=4.0) == channels_to_hear(call, 2) == [2]
    assert channels_to_hear(SAMPLES / "flight.flac") == channels_to_hear(tmp_path) == [None]


def test_a_source_that_cancels_in_the_mix_is_still_heard():
    stereo = np.stack([FIRST + SECOND, FIRST - SECOND], axis=1)
    assert read_audio((stereo, SAMPLE_RATE))[len(ANN) :].std() > 0.45 * BO.std()


@pytest.fixture
def call(tmp_path):
    soundfile.write(tmp_path / "call.wav", np.stack([ANN, BO / 30], axis=1), SAMPLE_RATE)
    return tmp_path / "call.wav"


def test_two_who_talk_at_once_are_both_spotted(angie, call, tmp_path):
    def spotted(*source):
        run = angie("spot", *source, "-k", "campers", "-k", "Boston", "--format", "json")
        assert "in 4 s of audio" in run.err
        return [hit["keyword"] for hit in run.records]

    angie("index", call, "--out", tmp_path / "index")
    assert spotted(call) == spotted(tmp_path / "index") == ["campers", "Boston"]
    for source in call, tmp_path / "index":
        assert spotted(source, "--channel", 2) == ["Boston"]
        assert "water" not in angie("recognize", source, "--channel", 2).out
    assert angie("phones", tmp_path / "index").out == angie("phones", call).out


def test_two_who_talk_at_once_are_both_recognised(angie, call, tmp_path):
    angie("index", call, "--out", tmp_path / "index")
    for text in Recognizer().recognize(call).text, angie("recognize", tmp_path / "index").out:
        assert "a little water" in text
        assert "from boston to san francisco" in text


def test_each_speaker_s_words_stay_together(angie, call, tmp_path):
    words = angie("recognize", call, "--format", "json").records[0]["words"]
    said = [" ".join(w["word"] for w in words if w["speaker"] == n) for n in (1, 2)]
    assert ("little water" in said[0], "to san francisco" in said[1]) == (True, True)

    angie("recognize", call, "--out", grid := tmp_path / "call.TextGrid")
    tiers = openTextgrid(str(grid), False).tiers
    assert [" ".join(entry.label for entry in tier.entries) for tier in tiers] == said
    rows = list(map(str.split, angie("recognize", call, "--format", "ctm").out.splitlines()))
    assert [" ".join(row[4] for row in rows if row[1] == n) for n in "12"] == said
    cues = angie("recognize", call, "--format", "srt").out.strip().split("\n\n")
    texts = [" ".join(cue.splitlines()[2:]) for cue in cues]
    assert [" ".join(text for text in texts if text in own) for own in said] == said


def test_a_lattice_is_of_one_speaker(angie, call):
    run = angie("recognize", call, "--format", "slf")
    assert run.status == 1
    assert "needs one --channel" in run.err
    assert "W=boston" in angie("recognize", call, "--format", "slf", "--channel", 2).out
