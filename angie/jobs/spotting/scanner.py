"""The half of spotting that knows no keyword: from audio to passages, or into an index."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from angie.acoustics.graph import PhoneGraph
from angie.acoustics.loading import Acoustics, load_front_end
from angie.errors import ModelError
from angie.files import PathLike
from angie.formats.recordings import Recording
from angie.jobs.speech.graph_search import Speech
from angie.jobs.speech.timed_words import PathReader, PhoneMapLike
from angie.jobs.speech.tracks import graph_tracks
from angie.jobs.spotting.backdrop import Passage, filler_pass
from angie.jobs.spotting.fillers import Filler, load_filler
from angie.jobs.spotting.index import (
    Index,
    IndexedRecording,
    Making,
    file_stamp,
    source_of,
    stored_passages,
)
from angie.jobs.spotting.windows import Window, windows
from angie.model import Model, ModelLike, read_arrays
from angie.sublexical.language import Language

PART = 256  # segments of a ready-made graph that are passed on at a time


class Scanner:
    def __init__(
        self,
        *,
        model: ModelLike = None,
        acoustics: Acoustics = None,
        filler: Filler | str | None = None,
        channel: int | None = None,
        phone_map: PhoneMapLike = None,
    ) -> None:
        self.model = Model.open(model)
        self.front_end = load_front_end(acoustics, self.model)
        self.language = Language(self.model)
        self.reader = PathReader(
            self.language, self.front_end.phones, self.front_end.states, phone_map
        )
        self.filler = (
            filler
            if isinstance(filler, Filler)
            else load_filler(self.language, self.reader, filler)
        )
        self.channel = channel

    def passages(self, speech: Speech) -> Iterator[Passage]:
        if not (isinstance(speech, IndexedRecording) and speech.holds(self.channel)):
            return (self.passage(each) for track in self._tracks(speech) for each in windows(track))
        making, stored = stored_passages(speech.entry, self.front_end)
        if making.filler == self.filler.fingerprint:
            return stored
        return (self.passage(passage.window) for passage in stored)

    def passage(self, window: Window) -> Passage:
        return Passage(window, filler_pass(self.filler, window.graph))

    def _tracks(self, speech: Speech) -> Sequence[Iterable[PhoneGraph]]:
        if isinstance(speech, PhoneGraph):
            return [(speech.section(at, at + PART) for at in range(0, len(speech), PART))]
        return graph_tracks(self.front_end, speech, self.channel)


class Indexer:
    """Brings recordings into an index, doing only what is not there yet. Options are Scanner's."""

    def __init__(self, folder: PathLike, **options: Any) -> None:
        self.scanner = Scanner(**options)
        self.index = Index.open_or_create(folder)
        self._known = {source_of(known): known for known in self.index.as_stored()}

    def add(self, recording: Recording) -> bool:
        """Returns whether there was anything to do."""
        scanner = self.scanner
        size, modified = file_stamp(recording.path)
        making = Making(
            size,
            modified,
            scanner.channel,
            scanner.front_end.fingerprint,
            scanner.filler.fingerprint,
        )
        old = self._known.get(source_of(recording))
        source = Recording(recording.id, recording.path, recording.start, recording.end)
        if (
            old
            and old.making
            and replace(old.making, filler=making.filler) == making
            and _is_whole(old)
        ):
            if old.making == making and old.id == recording.id:
                return False
            source = old  # its phone graph still serves
        entry = self.index.store(recording, making, scanner.passages(source))
        if old and old.entry != entry:
            old.entry.unlink(missing_ok=True)
        return True


def _is_whole(recording: IndexedRecording) -> bool:
    try:
        read_arrays(recording.entry)
    except ModelError:
        return False
    return True
