"""The course of an `angie spot` run: what it says, searches and writes."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from angie.cli.audio import documents, recordings_of, successes
from angie.cli.common import Output, log, output
from angie.cli.live import fed_from_stdin
from angie.errors import InputError
from angie.formats.hit_report import HitReport
from angie.formats.hits import COLUMNS, Hit, Table, audacity_labels, hit_ctm_line, tsv_line
from angie.formats.recordings import Recording
from angie.jobs.batches.batch import run_batch
from angie.jobs.batches.cluster import run_on_cluster
from angie.jobs.spot import Spotter
from angie.jobs.spotting.clips import SHEET, ClipFolder, cut_clips
from angie.jobs.spotting.index import IndexedRecording, find_sources
from angie.jobs.spotting.selection import Spotted, best_of_each_keyword
from angie.jobs.spotting.windows import in_time_order

LONG_LIST = 1000  # hits, beyond which the run says how to get fewer


@dataclass
class SpotRun:
    settings: dict[str, Any]  # of the Spotter
    form: str
    out: Path | None
    top: int | None = None
    clips: Path | None = None
    _seconds: float = 0.0  # searched so far

    def listen(self, rate: int | None) -> None:
        spotter = Spotter(**self.settings)
        with output(self.out) as results:
            self._announce(spotter, results)
            write = self._line_writer(spotter, ["-"], results)
            as_json = self.form == "json"
            for hit in fed_from_stdin(spotter.live, rate, results, "-", as_json=as_json):
                write(hit)
                results.stream.flush()

    def search(self, audio: Sequence[Path], jobs: int | None, scheduler: str | None) -> None:
        recordings = recordings_of(audio, find_sources)
        for recording in recordings:
            if isinstance(recording, IndexedRecording) and recording.has_changed:
                log.warning("changed since it was indexed: %s", recording.path)
        spotter = Spotter(**self.settings)
        if scheduler:
            batch = run_on_cluster(scheduler, partial(_searcher, self.settings), recordings)
        else:
            batch = run_batch(spotter.search, recordings, jobs)
        if self.form == "audacity":
            with documents(self.out, recordings, ".txt") as (results, write):
                hits = list(self._hits(spotter, batch, len(recordings), results))
                for recording, own in _by_recording(recordings, hits):
                    write(recording, audacity_labels(sorted(own, key=in_time_order)))
                self._conclude(spotter, recordings, hits, results)
            return
        with output(self.out) as results:
            coming = self._hits(spotter, batch, len(recordings), results)
            write_line = self._line_writer(spotter, [r.id for r in recordings], results)
            self._conclude(spotter, recordings, [write_line(hit) for hit in coming], results)

    def _hits(
        self, spotter: Spotter, batch: Iterable[Any], total: int, results: Output
    ) -> Iterable[Hit]:
        def each() -> Iterator[Hit]:
            for recording, found in successes(batch, total, results, as_json=self.form == "json"):
                self._seconds += found.seconds
                yield from (replace(hit, path=str(recording.path)) for hit in found.hits)

        self._announce(spotter, results)
        return best_of_each_keyword(each(), self.top) if self.top else each()

    def _announce(self, spotter: Spotter, results: Output) -> None:
        for keyword, error in spotter.failures.items():
            results.fail("input", keyword, error, as_json=self.form == "json")
        for keyword, description in spotter.readings.descriptions.items():
            log.info("%s: %s", keyword, description)
        if short := spotter.readings.too_short:
            log.warning("too short to be reliable, so better in a phrase: %s", ", ".join(short))

    def _line_writer(
        self, spotter: Spotter, ids: list[str], results: Output
    ) -> Callable[[Hit], Hit]:
        table = Table(ids, (reading.reported for reading in spotter.readings.each))
        lines = {"table": table.line, "tsv": tsv_line, "ctm": hit_ctm_line}
        if heading := {"table": table.heading, "tsv": "\t".join(COLUMNS)}.get(self.form):
            results.line(heading)

        def write(hit: Hit) -> Hit:
            if self.form == "json":
                results.json(hit.to_json())
            elif self.form in lines:
                results.line(lines[self.form](hit))
            return hit

        return write

    def _conclude(
        self, spotter: Spotter, recordings: Sequence[Recording], hits: list[Hit], results: Output
    ) -> None:
        hours = self._seconds / 3600
        length = f"{hours:.1f} hours" if hours >= 1 else f"{self._seconds:.0f} s"
        false = spotter.expected_false_hits(hours, hits, self.top)
        summary = (
            f"{len(hits)} {'hit' if len(hits) == 1 else 'hits'} in {length} of audio at a "
            f"confidence of {spotter.threshold:.4g} or more; "
            f"expect about {false:.{int(false < 10)}f} false."
        )
        if self.form == "html" or self.clips:
            self._let_hear(spotter, _by_recording(recordings, hits), summary, results)
        log.info("%s", summary)
        if len(hits) > LONG_LIST and not self.top:
            log.info("For a shorter list, use --top or --false-alarms.")

    def _let_hear(
        self,
        spotter: Spotter,
        grouped: Iterable[tuple[Recording, list[Hit]]],
        summary: str,
        results: Output,
    ) -> None:
        folder = ClipFolder(self.clips) if self.clips else None
        report = HitReport(spotter.readings.descriptions) if self.form == "html" else None
        for recording, hits in grouped:
            for hit, samples in self._cut(recording, hits, results):
                if folder:
                    folder.add(hit, samples)
                if report:
                    report.add(hit, samples)
        if folder and self.clips:
            folder.write_sheet()
            log.info("The clips are listed in %s.", self.clips / SHEET)
        for line in report.lines(summary) if report else []:
            results.line(line)

    def _cut(
        self, recording: Recording, hits: list[Hit], results: Output
    ) -> list[tuple[Hit, np.ndarray | None]]:
        """A hit is still listed when its indexed recording has gone."""
        try:
            return list(cut_clips(recording, hits, self.settings["channel"]))
        except InputError as error:
            results.fail("id", recording.id, f"no clips: {error}", as_json=self.form == "json")
            return [(hit, None) for hit in hits]


def _searcher(settings: dict[str, Any]) -> Callable[[Recording], Spotted]:
    return Spotter(**settings).search


def _by_recording(
    recordings: Sequence[Recording], hits: list[Hit]
) -> list[tuple[Recording, list[Hit]]]:
    grouped = defaultdict(list)
    for hit in hits:
        grouped[hit.id].append(hit)
    return [(recording, grouped[recording.id]) for recording in recordings]
