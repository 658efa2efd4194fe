"""SubRip (SRT) subtitles from timed words."""

import textwrap
from collections.abc import Iterable, Iterator

SUFFIX = ".srt"
LINE_WIDTH = 42  # characters, on at most two lines
MAX_SECONDS = 6.0
BREAKING_PAUSE = 0.6  # seconds

TimedWord = tuple[float, float, str]


def srt(*speakers: Iterable[TimedWord]) -> str:
    """Each speaker's words get subtitles of their own."""
    cues = sorted(cue for words in speakers for cue in _cues(words))
    return "".join(
        f"{number}\n{_clock(cue[0][0])} --> {_clock(cue[-1][1])}\n"
        + "\n".join(_lines(cue))
        + "\n\n"
        for number, cue in enumerate(cues, 1)
    )


def _cues(words: Iterable[TimedWord]) -> Iterator[list[TimedWord]]:
    cue: list[TimedWord] = []
    for word in words:
        start, end, _ = word
        if cue and (
            start - cue[-1][1] >= BREAKING_PAUSE
            or end - cue[0][0] > MAX_SECONDS
            or len(_lines([*cue, word])) > 2
        ):
            yield cue
            cue = []
        cue.append(word)
    if cue:
        yield cue


def _lines(cue: list[TimedWord]) -> list[str]:
    # Players read <...> and {...} as markup, and the format has no escapes.
    text = " ".join(word for _, _, word in cue).translate(str.maketrans("<>{}", "‹›()"))
    return textwrap.wrap(text, LINE_WIDTH, break_long_words=False, break_on_hyphens=False)


def _clock(seconds: float) -> str:
    whole, milliseconds = divmod(round(seconds * 1000), 1000)
    return f"{whole // 3600:02d}:{whole // 60 % 60:02d}:{whole % 60:02d},{milliseconds:03d}"
