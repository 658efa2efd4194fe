"""Recognition of audio as it arrives."""

from collections.abc import Callable, Iterable

import numpy as np

from angie.acoustics.graph import PhoneGraph
from angie.jobs.recognition.endpoints import Endpointer
from angie.jobs.recognition.results import Recognition
from angie.jobs.speech.graph_search import LiveGraphs


class LiveRecognizer:
    """One stream. Give it chunks of any size; each call returns the utterances that have ended."""

    def __init__(
        self,
        graphs: LiveGraphs,
        endpointer: Endpointer,
        recognize: Callable[[PhoneGraph], Recognition],
    ) -> None:
        self._graphs, self._endpointer, self._recognize = graphs, endpointer, recognize

    def feed(self, chunk: np.ndarray) -> list[Recognition]:
        """Takes integer or float samples, shaped [time] or [time, channel]."""
        return self._results(self._endpointer.feed(self._graphs.feed(chunk)))

    def finish(self) -> list[Recognition]:
        return self._results(self._endpointer.cut(self._graphs.finish()))

    def _results(self, utterances: Iterable[PhoneGraph]) -> list[Recognition]:
        return [result for result in map(self._recognize, utterances) if result.words]
