"""No run leaves a half-written output, or spoils an earlier one or an input."""

import os
import resource
import shutil
import signal
import subprocess
import sys
import time

import pytest

from angie.files import replacing, replacing_folder
from angie.model import ENGLISH, Model
from tools.data import ROOT

PARSE = [sys.executable, "-m", "angie", "parse", "--jobs", "1", "--file"]
SAMPLE = ROOT / "corpora" / "samples" / "campers.flac"


@pytest.fixture
def words(tmp_path):
    (tmp_path / "words.txt").write_text("interested\n" * 300_000)
    return tmp_path / "words.txt"


@pytest.fixture
def earlier(tmp_path):
    (tmp_path / "out").mkdir()
    (tmp_path / "out" / "parses.txt").write_text("earlier")
    return tmp_path / "out" / "parses.txt"


@pytest.mark.parametrize("cut", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_signal_leaves_the_earlier_output(words, earlier, cut):
    def heed_ctrl_c():  # a shell's background job inherits a deaf ear
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    command = [*PARSE, words, "--out", earlier]
    with subprocess.Popen(command, stderr=subprocess.PIPE, preexec_fn=heed_ctrl_c) as run:
        while run.poll() is None and max(f.stat().st_size for f in earlier.parent.iterdir()) < 100:
            time.sleep(0.02)
        run.send_signal(cut)
        assert b"Traceback" not in run.stderr.read()
    assert run.returncode != 0
    assert earlier.read_text() == "earlier"
    assert [
        each for each in earlier.parent.iterdir() if each != earlier
    ] == [] or cut == signal.SIGKILL


def test_running_out_of_room_gives_a_message_and_leaves_the_earlier_output(words, earlier):
    def cap_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))

    command = [*PARSE, words, "--out", earlier]
    run = subprocess.run(command, capture_output=True, text=True, preexec_fn=cap_file_size)
    assert run.returncode == 2
    assert "error: File too large" in run.stderr
    assert "Traceback" not in run.stderr
    assert [each.read_text() for each in earlier.parent.iterdir()] == ["earlier"]


def test_a_closed_pipe_ends_the_run_quietly(words):
    with subprocess.Popen([*PARSE, words], stdout=subprocess.PIPE, stderr=subprocess.PIPE) as run:
        assert run.stdout.readline().startswith(b"interested")
        run.stdout.close()
        assert b"rror" not in run.stderr.read()


def test_a_replaced_file_keeps_its_permissions_and_its_links(earlier, tmp_path):
    earlier.chmod(0o600)
    (tmp_path / "link").symlink_to(earlier)
    with replacing(tmp_path / "link") as draft:
        assert draft.stat().st_mode & 0o777 == 0o600
        draft.write_text("later")
    assert (earlier.read_text(), earlier.stat().st_mode & 0o777) == ("later", 0o600)


def test_a_folder_whose_writing_fails_stays_as_it_was(earlier, tmp_path):
    with pytest.raises(KeyboardInterrupt), replacing_folder(earlier.parent) as draft:
        (draft / "parses.txt").write_text("later")
        raise KeyboardInterrupt
    assert earlier.read_text() == "earlier"
    assert [each.name for each in tmp_path.iterdir()] == ["out"]


def test_a_replaced_model_keeps_the_users_own_files(tmp_path):
    with Model.writing(tmp_path) as draft:
        draft.write_arrays("stale.safetensors", {})
    (tmp_path / "grammar").mkdir()
    for name in ("words.dict", "grammar/notes.txt", "grammar/main.grammar"):
        (tmp_path / name).write_text("mine")
    with Model.writing(tmp_path) as draft:
        (draft.folder / "grammar").mkdir()
        (draft.folder / "grammar" / "main.grammar").write_text("new")
    kept = {each.name: each.read_text()[:4] for each in tmp_path.rglob("*.*")}
    assert kept.pop("model.json")
    assert kept == {"words.dict": "mine", "notes.txt": "mine", "main.grammar": "new"}


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("pronounce --file a.txt --out ./a.txt", "an input"),
        ("pronounce --file a.txt --out link", "an input"),
        ("parse cat --words a.txt --out a.txt", "an input"),
        ("recognize a.flac --add city=a.txt --out a.txt", "an input"),
        ("recognize data --out data/text", "an input"),
        ("align a.flac --out a.txt", "an input"),
        ("train lm a.txt --class a.lm --out a.lm", "an input"),
        ("score spots a.lm a.txt --plot a.txt", "an input"),
        ("grammar generate --file a.txt --out a.txt", "an input"),
        ("phones data --out a.flac", "a recording"),
        ("spot . -k campers --format audacity --out .", "transcript would be lost"),
        ("train lexicon a.txt --out a.lm/model", "a.lm is no folder"),
        ("parse cat --out data", "this is a folder"),
    ],
)
def test_an_output_never_takes_the_place_of_an_input(
    angie, tmp_path, monkeypatch, command, message
):
    monkeypatch.chdir(tmp_path)
    shutil.copy(SAMPLE, "a.flac")
    (tmp_path / "data").mkdir()
    for name in ("a.txt", "a.lm", "data/text", "data/wav.scp"):
        (tmp_path / name).write_text("a ../a.flac\n")
    (tmp_path / "link").symlink_to("a.txt")

    def contents():
        return {each: each.read_bytes() for each in tmp_path.rglob("*") if each.is_file()}

    before, run = contents(), angie(*command.split())
    assert (run.status, contents()) == (2, before)
    assert message in run.err


def test_two_runs_at_once_make_one_whole_index(angie, tmp_path):
    for number in range(4):
        shutil.copy(SAMPLE, tmp_path / f"{number}.flac")
    options = ["--out", tmp_path / "index", "--acoustics", "gaussian", "--filler", "phone-bigram"]
    command = [sys.executable, "-m", "angie", "index", tmp_path, *options]
    runs = [subprocess.Popen(command, stderr=subprocess.DEVNULL) for _ in range(2)]
    assert [run.wait() for run in runs] == [0, 0]
    assert "0 indexed, 4 up to date" in angie("index", tmp_path, *options).err


NEEDED_BY = {
    "column-ngram.safetensors": ["phones", SAMPLE],
    "columns.safetensors": ["parse", "--phones", "K AE1 T"],
    "durations.safetensors": ["align", SAMPLE],
    "gaussian.safetensors": ["phones", SAMPLE, "--acoustics", "gaussian"],
    "letter-rules.json": ["parse", "zorblat"],
    "model.json": ["parse", "cat"],
    "morphs.safetensors": ["parse", "zorblat"],
    "neural.safetensors": ["phones", SAMPLE],
    "normaliser.json": ["pronounce", "20"],
    "phone-ngrams.safetensors": ["phones", SAMPLE, "--lm", "bigram"],
    "pronounce.safetensors": ["pronounce", "zorblat"],
    "recognition.json": ["recognize", SAMPLE],
    "spell.safetensors": ["spell", "Z AO1 R B"],
    "spoken-columns.safetensors": ["phones", SAMPLE, "--lm", "short-columns"],
    "spotting.safetensors": ["spot", SAMPLE, "-k", "campers"],
    "variants.safetensors": ["align", SAMPLE],
    "words.safetensors": ["recognize", SAMPLE],
}


@pytest.mark.parametrize("name", NEEDED_BY)
def test_a_cut_off_or_altered_model_file_is_refused(angie, tmp_path, name):
    for each in ENGLISH.iterdir():
        if each.name != name:
            (tmp_path / each.name).symlink_to(each)
    data = (ENGLISH / name).read_bytes()
    flipped = data[:-2] + bytes([data[-2] ^ 1]) + data[-1:]
    for damaged in data[: len(data) // 2], flipped:
        (tmp_path / name).write_bytes(damaged)
        run = angie(*NEEDED_BY[name], "--model", tmp_path)
        assert run.status == 2
        assert f"{name}: the file is damaged" in run.err


@pytest.mark.parametrize("setting", ['"cap": 0', '"beam": NaN', '"language": "1"', '"no": 1'])
def test_a_recognisers_settings_are_checked(angie, tmp_path, setting):
    for each in ENGLISH.iterdir():
        if each.name != "recognition.json":
            (tmp_path / each.name).symlink_to(each)
    (tmp_path / "recognition.json").write_text(f'{{"neural": {{{setting}}}}}')
    run = angie("recognize", SAMPLE, "--model", tmp_path)
    assert run.status == 2
    assert "recognition.json: the file is damaged" in run.err


def test_a_recording_whose_name_is_not_utf8_is_indexed(angie, tmp_path):
    shutil.copy(SAMPLE, tmp_path / os.fsdecode(b"caf\xe9.flac"))
    assert angie("index", tmp_path, "--out", tmp_path / "index").status == 0
    assert "caf\\xe9" in angie("spot", tmp_path / "index", "-k", "campers").out
