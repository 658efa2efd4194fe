import threading
from pathlib import Path

import pytest

from angie.cli.audio import file_name
from angie.errors import InputError, ModelError
from angie.formats.recordings import Recording, find_recordings
from angie.jobs.batches.batch import Failure, run_batch


def touch(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).touch()


def ids(*sources):
    return [recording.id for recording in find_recordings(sources).recordings]


def test_a_folder_is_searched_to_any_depth(tmp_path):
    touch(tmp_path, "b.WAV", "b.lab", "day 1/take.2.mp3", "notes.pdf", "._b.wav")
    (tmp_path / "day 1" / "loop").symlink_to(tmp_path)
    found = find_recordings([tmp_path])
    assert [recording.id for recording in found.recordings] == ["b", "day 1/take.2"]
    assert sorted(path.name for path in found.skipped) == ["._b.wav", "notes.pdf"]
    assert ids(tmp_path / "day 1" / "take.2.mp3") == ["take.2"]


def test_two_inputs_never_share_an_id(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    touch(tmp_path, "x/a.wav", "x/a.flac", "x/b.wav", "y/b.wav", "y/c.wav")
    assert ids("x", "y") == ["a.flac", "a.wav", "x/b", "y/b", "c"]
    assert ids("y", "y/c.wav") == ["b", "c"]


def test_transcripts_lie_beside_their_audio(tmp_path):
    touch(tmp_path, "a.wav", "b.wav", "c.wav")
    (tmp_path / "a.lab").write_bytes(b"\xef\xbb\xbfHello there.\r\n")
    (tmp_path / "b.txt").write_text("Good\nbye\n")
    texts = [recording.transcript() for recording in find_recordings([tmp_path]).recordings]
    assert texts == ["Hello there.", "Good\nbye", None]


def test_a_kaldi_folder_with_segments(tmp_path):
    (tmp_path / "wav.scp").write_bytes(b"tape\taudio/my tape.wav\r\n\r\n")
    (tmp_path / "segments").write_text("one tape 0.5 2\ntwo tape 2 -1\nthree lost 0 1\n")
    (tmp_path / "text").write_text("one first words\ntwo\n")
    one, two, three = find_recordings([tmp_path]).recordings
    path = tmp_path / "audio" / "my tape.wav"
    assert one == Recording("one", path, 0.5, 2.0, "first words")
    assert two == Recording("two", path, 2.0, None, "")
    assert "no audio for 'lost'" in three.problem


def test_a_command_in_wav_scp_is_refused_and_never_run(tmp_path):
    (tmp_path / "wav.scp").write_text(f"piped touch {tmp_path}/ran |\nplain a.wav\n")
    batch = run_batch(lambda recording: "done", find_recordings([tmp_path]).recordings)
    piped, plain = (result for _, result in batch)
    assert "never run" in piped.message
    assert plain == "done"
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("table", "content", "message"),
    [
        ("text", "a one\n\na two\n", "text:3: the id 'a' is already on line 1"),
        ("segments", "u a 1\n", "segments:1: expected `utterance recording start end`"),
        ("segments", "u a 2 1\n", "segments:1: 2 to 1 is no span"),
        ("segments", "u a nan 1\n", "no span"),
    ],
)
def test_bad_kaldi_tables_name_the_line(tmp_path, table, content, message):
    (tmp_path / "wav.scp").write_text("a a.wav\n")
    (tmp_path / table).write_text(content)
    with pytest.raises(InputError, match=message):
        find_recordings([tmp_path])


def test_an_id_cannot_lead_out_of_the_output_folder(tmp_path):
    for key in ("../up", "/etc/x", "a/../../b", "..", "c:\\d"):
        assert (tmp_path / file_name(key, ".svg")).resolve().is_relative_to(tmp_path.resolve())
    assert file_name("day 1/take.2", ".svg") == Path("day 1/take.2.svg")


def numbered(count):
    return [Recording(str(number), Path()) for number in range(count)]


def test_a_batch_keeps_its_order_when_later_work_ends_first():
    second_done = threading.Event()

    def work(recording):
        if recording.id == "0":
            assert second_done.wait(10)
        if recording.id == "2":
            second_done.set()
            raise InputError("unreadable")
        return int(recording.id)

    results = [result for _, result in run_batch(work, numbered(30), jobs=2)]
    assert results == [0, 1, Failure("unreadable"), *range(3, 30)]


@pytest.mark.parametrize("stop", [KeyboardInterrupt(), ModelError("damaged")])
@pytest.mark.parametrize("jobs", [1, 2])
def test_ctrl_c_or_a_broken_model_ends_the_batch(stop, jobs):
    begun = []

    def work(recording):
        begun.append(recording)
        raise stop

    with pytest.raises(type(stop)):
        list(run_batch(work, numbered(1000), jobs))
    assert len(begun) < 20
