import os
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from angie import InputError, ModelError, Spotter
from angie.formats.recordings import find_recordings
from angie.jobs.spotting.index import Index
from angie.jobs.spotting.scanner import Indexer
from angie.model import read_arrays, write_arrays


def update(folder, **options):
    indexer = Indexer(folder / "index", **options)
    return [r.id for r in find_recordings([folder / "audio"]).recordings if indexer.add(r)]


@pytest.fixture(scope="module")
def original(samples, tmp_path_factory):
    folder = tmp_path_factory.mktemp("archive")
    shutil.copytree(samples, folder / "audio")
    with ThreadPoolExecutor(2) as pool:  # two runs at once
        list(pool.map(update, [folder, folder]))
    return folder


@pytest.fixture
def archive(original, tmp_path):
    """A copy, with the original out of the way, so that it has in effect been moved."""
    away = original.rename(tmp_path / "away")
    yield shutil.copytree(away, tmp_path / "moved")
    away.rename(original)


def entry_of(archive, name):
    return next(r.entry for r in Index(archive / "index").recordings() if r.id == name)


def test_an_index_gives_the_hits_of_its_recordings_wherever_both_are_moved(spotter, archive):
    direct, indexed = (
        [hit for hit in spotter.spot(archive / name) if hit.confidence > 0.5]
        for name in ("audio", "index")
    )
    assert len(direct) == len(indexed) >= 2
    for one, other in zip(direct, indexed, strict=True):
        assert (one.id, one.keyword, one.path) == (other.id, other.keyword, other.path)
        assert (one.end, one.confidence) == pytest.approx((other.end, other.confidence), abs=0.05)


def test_only_new_changed_and_damaged_recordings_are_done_again(angie, archive):
    shutil.copy(archive / "audio" / "flight.flac", archive / "audio" / "new.flac")
    os.utime(archive / "audio" / "campers.flac", (1, 1))
    entry = entry_of(archive, "zorblat")
    entry.write_bytes(entry.read_bytes()[:-9])
    run = angie("index", archive / "audio", "--out", archive / "index")
    assert (run.status, "3 indexed, 1 up to date" in run.err) == (0, True)
    names = [recording.id for recording in Index(archive / "index").recordings()]
    assert names == ["campers", "flight", "new", "zorblat"]


def test_a_recording_that_is_gone_is_searched_until_it_is_pruned(angie, archive):
    (archive / "audio" / "flight.flac").unlink()
    run = angie("spot", archive / "index", "-k", "Boston", "--clips", archive / "clips")
    assert (run.status, "Boston" in run.out, "no clips" in run.err) == (1, True, True)
    assert angie("phones", archive / "index").status == 0
    Index(archive / "index").tidy(prune=True)
    assert len(Index(archive / "index").recordings()) == 2


def test_a_segment_with_new_times_replaces_its_entry(angie, samples, tmp_path):
    (tmp_path / "wav.scp").write_text(f"f {samples / 'flight.flac'}\n")
    for end in 2.5, 3.0:
        (tmp_path / "segments").write_text(f"one f 0 1\ntwo f 1 {end}\n")
        angie("index", tmp_path, "--out", tmp_path / "index")
    spans = [(each.id, each.end) for each in Index(tmp_path / "index").recordings()]
    assert spans == [("one", 1.0), ("two", 3.0)]


def test_recordings_of_one_name_from_two_runs_are_up_to_date(angie, samples, archive):
    command = "index", samples / "flight.flac", "--out", archive / "index"
    assert "1 indexed" in angie(*command).err
    assert "0 indexed" in angie(*command).err
    assert update(archive) == []


def test_another_acoustic_model_is_refused_and_another_filler_is_not(archive):
    with pytest.raises(ModelError, match="another acoustic model"):
        Spotter(["Boston"], acoustics="gaussian").spot(archive / "index")
    (hit,) = Spotter(["Boston"], filler="pseudo-words").spot(archive / "index")
    assert hit.id == "flight"


@pytest.mark.parametrize("name", ["0.forward", "0.codes", "0.posteriors"])
def test_arrays_that_do_not_fit_never_reach_the_search(spotter, archive, name):
    arrays, header = read_arrays(entry := entry_of(archive, "flight"))
    write_arrays(entry, arrays | {name: arrays[name][:-1]}, header)
    with pytest.raises(InputError, match="damaged"):
        spotter.spot(archive / "index")


def test_a_newer_format_and_a_folder_of_other_things_are_refused(angie, archive):
    assert angie("index", archive / "audio", "--out", archive / "audio").status == 2
    (archive / "index" / "index.json").write_text('{"version": 99}')
    assert "99" in angie("spot", archive / "index", "-k", "Boston").err
