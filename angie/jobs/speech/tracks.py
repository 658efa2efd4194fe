"""A recording's phone graphs: one, or one for each channel that has a speaker of its own."""

from collections.abc import Iterator
from itertools import islice

from angie.acoustics.front_end import FrontEnd
from angie.acoustics.graph import PhoneGraph
from angie.formats.channels import channels_to_hear
from angie.formats.recordings import Recording
from angie.jobs.speech.graph_search import Speech, graph_parts
from angie.jobs.spotting.index import IndexedRecording, stored_passages


def graph_tracks(
    front_end: FrontEnd, speech: Speech, channel: int | None = None
) -> list[Iterator[PhoneGraph]]:
    """Each track's `graph_parts`. They are to be read in order, each to its end."""
    if isinstance(speech, IndexedRecording) and speech.holds(channel):
        graphs = (window.own_graph for window, _ in stored_passages(speech.entry, front_end)[1])
        return [islice(graphs, windows) for windows in speech.tracks]
    if isinstance(speech, PhoneGraph):
        channels = [channel]
    elif isinstance(speech, Recording):
        channels = channels_to_hear(speech.path, channel, start=speech.start, end=speech.end)
    else:
        channels = channels_to_hear(speech, channel)
    return [graph_parts(front_end, speech, each) for each in channels]
