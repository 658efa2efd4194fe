import shutil

import numpy as np
import pytest
import soxr

from angie import Aligner, PhoneRecognizer, Recognizer
from angie.acoustics import encoder
from angie.acoustics.loading import FILES, load_front_end
from angie.acoustics.spectrum import DEPTH, LEVEL, log_mel
from angie.errors import ModelError, UsageError
from angie.formats.audio import SAMPLE_RATE, read_audio
from angie.model import ENGLISH, read_arrays, write_arrays
from tools.data import ROOT

SAMPLE = ROOT / "corpora" / "samples" / "flight.flac"


@pytest.fixture(scope="module")
def speech():
    return read_audio(SAMPLE)


@pytest.fixture(scope="module", params=list(FILES))
def front_end(request):
    return load_front_end(request.param)


@pytest.fixture
def no_hub(monkeypatch, tmp_path):
    def refuse(*_):
        raise ConnectionError

    monkeypatch.setattr("huggingface_hub.hf_hub_download", refuse)
    monkeypatch.setattr("huggingface_hub.try_to_load_from_cache", lambda *_: None)
    monkeypatch.setenv("ANGIE_CACHE", str(tmp_path / "cache"))
    monkeypatch.delenv(encoder.FOLDER_VARIABLE, raising=False)


def test_the_spectrum_is_whispers(speech, need_module):
    """But for its level, and frames that are centred half a step later."""
    extractor = need_module("faster_whisper.feature_extractor").FeatureExtractor()
    theirs = extractor(speech[80:] - speech.mean(), padding=0).T[2:400] * 4
    ours = log_mel(speech)[2:400]
    assert np.ptp((ours - theirs)[ours > LEVEL - DEPTH + 1]) < 0.01


def test_the_same_words_at_the_same_times_at_any_rate_or_level():
    recognizer, speech = Recognizer(), read_audio(SAMPLE.with_stem("campers"))
    expected = recognizer.recognize((speech, SAMPLE_RATE)).words
    assert "the campers boiled a little water" in " ".join(word.word for word in expected)
    for rate, gain in [(8000, 1), (44100, 1), (48000, 1), (SAMPLE_RATE, 0.001)]:
        found = recognizer.recognize((soxr.resample(speech * gain, SAMPLE_RATE, rate), rate)).words
        assert [word.word for word in found] == [word.word for word in expected]
        assert [word.start for word in found] == pytest.approx(
            [w.start for w in expected], abs=0.05
        )


def test_the_front_ends_agree_on_where_words_are():
    text = SAMPLE.with_suffix(".txt").read_text()
    first, second = ([w.end for w in Aligner(acoustics=n).align(SAMPLE, text).words] for n in FILES)
    assert (np.abs(np.subtract(first, second)) < 0.045).mean() > 0.8


def test_digital_silence_between_words_is_a_pause(front_end, speech):
    gap = np.zeros(2 * SAMPLE_RATE, np.float32)
    graph = front_end.graph((np.concatenate([speech, gap, speech]), SAMPLE_RATE))
    phones = PhoneRecognizer(acoustics=front_end).phones(graph).phones
    start, end = np.array([len(speech), len(speech) + len(gap)]) / SAMPLE_RATE
    assert [p.label for p in phones if p.end > start + 0.03 and p.start < end - 0.03] == ["sil"]


def test_a_graph_does_not_depend_on_what_came_before(front_end, speech):
    first = front_end.graph(SAMPLE)
    front_end.graph((speech[:9000], SAMPLE_RATE))
    assert np.array_equal(front_end.graph(SAMPLE).scores, first.scores)


@pytest.mark.parametrize("length", [1, 161, 481])
def test_the_shortest_clips_have_a_graph(front_end, speech, length):
    for fine in (False, True):
        graph = front_end.graph((speech[9000 : 9000 + length], SAMPLE_RATE), fine=fine)
        assert graph.duration == length / SAMPLE_RATE
        assert np.isfinite(graph.scores).all()


@pytest.mark.parametrize("sound", ["silence", "hiss", "tone"])
def test_sound_that_is_no_speech_is_a_pause(front_end, sound):
    count = 3 * SAMPLE_RATE
    samples = {
        "silence": np.zeros(count),
        "hiss": np.random.default_rng(0).normal(0, 0.1, count),
        "tone": 0.3 * np.sin(2 * np.pi * 440 * np.arange(count) / SAMPLE_RATE),
    }[sound]
    graph = front_end.graph((samples, SAMPLE_RATE))
    assert graph.scores[:, graph.phones.index("sil")].sum() > -5


def test_acoustics_are_named_by_kind_folder_or_file():
    neural, gaussian = load_front_end(), load_front_end("gaussian")
    assert load_front_end(ENGLISH).fingerprint == neural.fingerprint != gaussian.fingerprint
    assert load_front_end(ENGLISH / FILES["gaussian"]).fingerprint == gaussian.fingerprint
    with pytest.raises(UsageError, match="must be neural, gaussian"):
        load_front_end("gauss")


def test_without_the_hub_both_ways_on_are_named_and_work(request, angie, tmp_path):
    folder = encoder._download().parent
    expected = load_front_end().graph(SAMPLE)
    request.getfixturevalue("no_hub")
    refused = angie("phones", SAMPLE)
    assert refused.status == 2
    assert "--acoustics FOLDER" in refused.err
    assert "--acoustics gaussian" in refused.err
    assert angie("phones", SAMPLE, "--acoustics", "gaussian").status == 0
    assert np.array_equal(load_front_end(folder).graph(SAMPLE).scores, expected.scores)
    kept = list((tmp_path / "cache" / "compiled").iterdir())
    assert kept
    for cached in kept:
        cached.write_bytes(cached.read_bytes()[:-9] + b"tampered!")
    assert np.array_equal(load_front_end(folder).graph(SAMPLE).scores, expected.scores)


def test_the_hub_is_not_asked_about_weights_that_are_here(monkeypatch):
    path = encoder._download()
    monkeypatch.setattr("huggingface_hub.hf_hub_download", None)
    assert encoder._download() == path


def test_other_weights_are_not_taken_for_the_encoder(no_hub, tmp_path):
    write_arrays(tmp_path / encoder.WEIGHTS_FILE, {"model.encoder.conv1.bias": np.zeros(3)})
    with pytest.raises(ModelError, match="not the weights of"):
        load_front_end(tmp_path).graph(SAMPLE)


@pytest.mark.parametrize("fault", ["cut", "shape", "version"])
def test_a_damaged_model_is_refused(tmp_path, fault):
    path = tmp_path / FILES["gaussian"]
    shutil.copyfile(ENGLISH / path.name, path)
    arrays, header = read_arrays(path)
    if fault == "cut":
        path.write_bytes(path.read_bytes()[:-100])
    elif fault == "shape":
        write_arrays(path, arrays | {"means": arrays["means"][:, 1:]}, header)
    else:
        write_arrays(path, arrays, header | {"version": 99})
    with pytest.raises(ModelError, match="format is 99" if fault == "version" else "damaged"):
        load_front_end(path)
