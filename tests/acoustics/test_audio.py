import io
import subprocess
import tracemalloc

import numpy as np
import pytest
import soundfile
from scipy.signal import correlate

from angie.errors import InputError, UsageError
from angie.formats.audio import SAMPLE_RATE, Converter, read_audio, stream_audio
from angie.formats.audio_pipe import pipe_chunks
from tools.data import ROOT

SAMPLE = ROOT / "corpora" / "samples" / "flight.flac"
TRIALS = 12
ENCODINGS = {
    "8k.wav": "-ar 8000",
    "mu-law.wav": "-ar 8000 -c:a pcm_mulaw",
    "44k.wav": "-ar 44100 -ac 2",
    "24-bit.wav": "-ar 48000 -c:a pcm_s24le",
    "float.wav": "-c:a pcm_f32le",
    "clip.aiff": "",
    "clip.flac": "-ar 44100",
    "clip.mp3": "-ar 44100 -ac 2",
    "clip.ogg": "-c:a libvorbis",
    "clip.opus": "",
    "clip.m4a": "-ar 44100 -movflags +faststart",
    "clip.webm": "",
    "video.mp4": "-f lavfi -i color=size=16x16:rate=2:duration=2 -c:v mpeg4",
}


@pytest.fixture(scope="module")
def speech():
    return read_audio(SAMPLE)


@pytest.fixture(scope="module")
def encoded(tmp_path_factory, need_program, speech):
    """The sample in every format, made by one call of FFmpeg."""
    folder = tmp_path_factory.mktemp("audio")
    picture = ENCODINGS["video.mp4"].split()
    command = [need_program("ffmpeg"), "-v", "error", "-i", SAMPLE, *picture[:4]]
    for name, options in ENCODINGS.items():
        chosen = picture[4:] if name == "video.mp4" else ["-vn", *options.split()]
        command += [*chosen, folder / name]
    subprocess.run(command, check=True)
    soundfile.write(folder / "clip.sph", speech, SAMPLE_RATE, format="NIST")
    return folder


def likeness(first, second):
    length = min(len(first), len(second))
    return np.corrcoef(first[:length], second[:length])[0, 1]


@pytest.mark.parametrize("name", [*ENCODINGS, "clip.sph"])
def test_every_format_gives_the_same_sound_at_the_same_times(encoded, speech, name):
    samples = read_audio(encoded / name)
    assert samples.dtype == np.float32
    assert len(samples) == pytest.approx(len(speech), abs=0.07 * SAMPLE_RATE)
    lag = correlate(samples, speech).argmax() - (len(speech) - 1)
    assert 0 <= lag < 0.008 * SAMPLE_RATE  # WebM keeps time to the millisecond, codec delay apart
    assert likeness(samples[lag:], speech) > 0.9


@pytest.mark.parametrize("name", ["44k.wav", "clip.flac", "clip.mp3", "clip.m4a", "clip.opus"])
def test_a_span_is_that_part_of_the_whole(encoded, name):
    span, whole = read_audio(encoded / name, start=2.25, end=2.75), read_audio(encoded / name)
    assert len(span) == SAMPLE_RATE // 2
    assert likeness(span, whole[round(2.25 * SAMPLE_RATE) :]) > 0.99


def test_a_span_past_the_end_is_named():
    with pytest.raises(InputError, match=r"flight\.flac: it ends before 99 s"):
        read_audio(SAMPLE, start=99)


@pytest.mark.parametrize("gains", [(1, 0), (0, 1), (1, 1), (1, -1)])
def test_no_speech_is_lost_however_the_channels_differ(speech, gains):
    mixed = read_audio((np.outer(speech, gains), SAMPLE_RATE))
    assert abs(likeness(mixed, speech)) > 0.999
    assert mixed.std() >= 0.49 * speech.std()


def test_a_speaker_on_each_channel(speech):
    first, second = np.append(speech, 0 * speech), np.append(0 * speech, speech)
    stereo = np.stack([first, second], axis=1), SAMPLE_RATE
    assert likeness(read_audio(stereo), first + second) > 0.999
    assert np.array_equal(read_audio(stereo, channel=2), second)
    with pytest.raises(InputError, match="no channel 3: the channels are 1 to 2"):
        read_audio(stereo, channel=3)


def test_integer_samples_are_scaled():
    assert read_audio((np.array([-32768, 16384], np.int16), SAMPLE_RATE)).tolist() == [-1, 0.5]
    assert read_audio((np.array([0, 192], np.uint8), SAMPLE_RATE)).tolist() == [-1, 0.5]


def test_chunks_convert_as_the_whole_does(speech):
    converter = Converter(44100)
    chunks = [*map(converter.convert, np.array_split(speech, 37)), converter.finish()]
    assert np.concatenate(chunks) == pytest.approx(read_audio((speech, 44100)), abs=1e-5)


@pytest.mark.parametrize(
    "name", ["44k.wav", "clip.sph", *(name for name in ENCODINGS if "clip" in name)]
)
def test_a_cut_off_file_is_refused(encoded, tmp_path, name):
    data = (encoded / name).read_bytes()
    (tmp_path / name).write_bytes(data[: len(data) * 2 // 3])
    with pytest.raises(InputError, match=f"{name}: .*cut off"):
        read_audio(tmp_path / name)


def test_wav_that_was_written_to_a_pipe_is_not_cut_off(tmp_path, need_program, speech):
    command = [need_program("ffmpeg"), "-v", "error", "-i", SAMPLE, "-f", "wav", "-"]
    (tmp_path / "piped.wav").write_bytes(subprocess.check_output(command))
    assert len(read_audio(tmp_path / "piped.wav")) == len(speech)


def test_each_fault_names_the_file_and_the_cause(tmp_path, speech):
    soundfile.write(tmp_path / "header.wav", speech[:0], SAMPLE_RATE)
    soundfile.write(tmp_path / "nan.wav", np.append(speech, np.nan), SAMPLE_RATE, "FLOAT")
    soundfile.write(tmp_path / "slow.wav", speech, 100)
    (tmp_path / "raw.wav").write_bytes((speech * 2**15).astype("<i2").tobytes())
    (tmp_path / "empty.mp3").touch()
    causes = {
        "header.wav": "no samples",
        "nan.wav": "NaN",
        "slow.wav": "100 Hz is outside",
        "raw.wav": "no header",
        "empty.mp3": "not readable",
        "absent.wav": "no such file",
    }
    for name, cause in causes.items():
        with pytest.raises(InputError, match=f"{name}: .*{cause}"):
            read_audio(tmp_path / name)


def test_a_playlist_opens_no_other_file(tmp_path, speech):
    soundfile.write(tmp_path / "other.wav", speech, SAMPLE_RATE)
    (tmp_path / "list.wav").write_text("ffconcat version 1.0\nfile other.wav\n")
    with pytest.raises(InputError, match=r"list\.wav"):
        read_audio(tmp_path / "list.wav")


def test_a_long_file_streams_in_little_memory(tmp_path):
    length = 600 * SAMPLE_RATE
    soundfile.write(tmp_path / "long.wav", np.zeros(length, np.int16), SAMPLE_RATE)
    tracemalloc.start()
    assert sum(map(len, stream_audio(tmp_path / "long.wav"))) == length
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < length / 2


@pytest.mark.parametrize("name", [*ENCODINGS, "clip.sph"])
def test_a_damaged_file_is_read_or_refused_by_name(encoded, tmp_path, name):
    rng, data = np.random.default_rng(0), np.fromfile(encoded / name, np.uint8)
    for trial in range(TRIALS):
        damaged = data.copy()
        damaged[rng.integers((60, 1200, len(data))[trial % 3], size=3)] = rng.integers(256, size=3)
        damaged.tofile(tmp_path / name)
        try:
            assert np.isfinite(read_audio(tmp_path / name)).all()
        except InputError as error:
            assert name in str(error)


@pytest.mark.parametrize(
    ("form", "samples"), [("WAV", "FLOAT"), ("WAVEX", "PCM_24"), ("AU", "PCM_16")]
)
def test_a_pipe_with_any_header_is_not_heard_as_bare_samples(speech, form, samples):
    soundfile.write(pipe := io.BytesIO(), speech, 8000, samples, format=form)
    chunks, rates = zip(*pipe_chunks(io.BytesIO(pipe.getvalue())), strict=True)
    assert set(rates) == {8000}
    assert np.concatenate(chunks)[:, 0] == pytest.approx(speech, abs=1e-4)


def test_impossible_rates_and_spans_are_refused(speech):
    with pytest.raises(InputError, match="rate of 0 Hz"):
        next(pipe_chunks(io.BytesIO(bytes(999)), 0))
    with pytest.raises(InputError, match="ends before 1e"):
        read_audio(SAMPLE, start=1e308)
    assert len(read_audio(SAMPLE, end=1e308)) == len(speech)


def test_samples_with_no_rate_or_no_scale_are_refused(speech):
    with pytest.raises(UsageError, match="with their rate"):
        read_audio(speech)
    with pytest.raises(InputError, match="no full scale"):
        read_audio(([0, 100, -100], SAMPLE_RATE))
