import os
from pathlib import Path

import pytest

from angie.errors import InputError
from angie.formats.recordings import Recording, find_recordings
from angie.formats.transcripts import parse_transcripts, read_label_file


@pytest.mark.parametrize(
    "text",
    [
        "a Oh, café\nb\n",
        "# mine\n a \t Oh,\xa0cafe\u0301 \n\nb\t\n",
        "a\tOh,\tcafé\nb\n",
        ";; mine\nOh, café (a)\n(b)\n",
        "<s> Oh, café </s> (a -1234)\n<s> </s> (b 0)\n",
        "a|Oh, café|12\nb\n",
        'a,"Oh, café"\nb,\n',
        'a|"0", café|Oh, café\nb||\n',
        '{"text": "Oh, café", "id": "a"}\n{"id": "b", "error": "none"}\n',
        '[{"id": "a", "words": [{"word": "Oh,"}, {"word": "café"}]}, {"id": "b", "words": []}]',
    ],
)
def test_every_form_gives_the_same_words(text):
    assert parse_transcripts(text, "text") == {"a": ["Oh,", "café"], "b": []}


@pytest.mark.parametrize(
    "key", ["take (1)", "take__1_", "take (1).wav", "day/take (1).wav", "/data/day/take (1).wav"]
)
def test_a_recording_goes_by_its_id_its_name_or_its_path(key):
    recording = Recording("take (1)", Path("/data/day/take (1).wav"))
    assert recording.transcript_in(parse_transcripts(f"{key}\tyes\nother\tno", "text")) == "yes"
    assert recording.transcript_in(parse_transcripts("night/take (1).wav\tno", "text")) is None


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("0 46797 She had it.\n", "She had it."),
        ("0 2500000 she\n2500000 4000000 had\n", "she had"),
        ("0.500000\t1.250000\tshe had\n", "she had"),
        ("1984 1985 were good\n", "1984 1985 were good"),
    ],
)
def test_the_times_of_a_label_file_are_not_words(tmp_path, text, said):
    (tmp_path / "a.lab").write_text(text)
    assert read_label_file(tmp_path / "a.lab") == said


def test_the_alternatives_of_trn_are_not_counted_as_words():
    with pytest.raises(InputError, match="ref:2: alternatives"):
        parse_transcripts("yes (a)\n{ oh / zero } one (b)\n", "ref")


def test_paths_as_windows_writes_them_and_names_that_are_not_utf8(tmp_path):
    (tmp_path / "audio").mkdir()
    (tmp_path / "audio" / "a b.wav").touch()
    (tmp_path / "audio" / os.fsdecode(b"caf\xe9.wav")).touch()
    (tmp_path / "wav.scp").write_text('one "audio\\a b.wav"\n')
    listed, *found = find_recordings([tmp_path, tmp_path / "audio"]).recordings
    assert listed.path == tmp_path / "audio" / "a b.wav"
    assert [each.id for each in found] == ["a b", "caf\\xe9"]
