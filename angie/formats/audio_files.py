"""Decodes sound files, and notices those that are cut off.

libsndfile reads the plain formats, since it loads several times faster; FFmpeg reads the rest.
"""

import os
import re
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import soundfile

from angie.errors import InputError

if TYPE_CHECKING:
    from av.container import InputContainer

BLOCK_SECONDS = 10
# Containers round their stated length; a larger shortfall means that the end is missing.
LENGTH_SLACK_SECONDS = 0.25
STATED_SHARE = 0.98
# Programs that write WAV to a pipe cannot know the length, and state one at least this large.
UNKNOWN_LENGTH_BYTES = 0x7FFF0000
MAX_BLOCK_VALUES = 1 << 22
SEEK_MARGIN_SECONDS = 1  # a codec needs some packets to settle
MAX_LEAD_IN = 3600  # seconds of picture before the sound begins
CUT_OFF = "the file is cut off: it ends before its header says it should"

Blocks = Iterator[tuple[np.ndarray, int]]
"""Samples shaped [time] or [time, channel], each block with its sample rate."""


def file_blocks(path: Path, second: int) -> Blocks:
    """The samples from `second` on."""
    if (sound := _plain_sound(path)) is not None:
        with sound:
            if _is_cut_off(sound, path):
                raise InputError(CUT_OFF)
            if sound.subtype != "OPUS":  # FFmpeg decodes that in half the time
                yield from _sndfile_blocks(sound, second)
                return
    yield from _ffmpeg_blocks(path, second)


def channel_count(path: Path) -> int:
    if (sound := _plain_sound(path)) is not None:
        with sound:
            return int(sound.channels)
    return next((block.shape[1] for block, _ in _ffmpeg_blocks(path, 0)), 0)


def _plain_sound(path: Path) -> soundfile.SoundFile | None:
    try:
        if not path.is_file():
            raise InputError("it is not a file" if path.exists() else "no such file")
        with path.open("rb") as handle:
            # Only formats known by their first bytes: libsndfile misreads MP3 in blocks.
            plain = handle.read(4) in (b"RIFF", b"RF64", b"fLaC", b"OggS", b"NIST", b"FORM")
        return soundfile.SoundFile(os.fsencode(path)) if plain else None
    except soundfile.LibsndfileError:
        return None  # A codec that libsndfile lacks, such as Shorten in SPHERE.
    except OSError as error:
        raise InputError(error.strerror or str(error)) from None


def _sndfile_blocks(sound: soundfile.SoundFile, second: int) -> Blocks:
    try:
        if second * sound.samplerate >= sound.frames:
            return
        if second:
            sound.seek(second * sound.samplerate)
        size = min(BLOCK_SECONDS * sound.samplerate, MAX_BLOCK_VALUES // sound.channels)
        while len(block := sound.read(size, dtype="float32")):
            yield block, sound.samplerate
    except soundfile.LibsndfileError as error:
        raise InputError(f"the file is cut off or damaged ({error.error_string})") from None


def _is_cut_off(sound: soundfile.SoundFile, path: Path) -> bool:
    """libsndfile reads what is there, and tells of a shortfall only in its log."""
    if sound.format == "NIST":
        with path.open("rb") as handle:
            count = re.search(rb"sample_count -i (\d+)", handle.read(1024))
        return count is not None and int(count[1]) > sound.frames
    if sound.format == "OGG":
        return bool(re.search("Junk after the last page|ended unexpectedly", sound.extra_info))
    sizes = re.search(r"(?:data|SSND) : (\d+) \(should be (\d+)\)", sound.extra_info)
    return sizes is not None and int(sizes[2]) + 1 < int(sizes[1]) < UNKNOWN_LENGTH_BYTES


def _ffmpeg_blocks(path: Path, second: int) -> Blocks:
    import av

    try:
        # An open file and no protocols, so that a playlist cannot make FFmpeg fetch anything.
        with (
            path.open("rb") as handle,
            av.open(handle, "r", options={"protocol_whitelist": "none"}) as container,
        ):
            if not container.streams.audio:
                raise InputError("it has no sound track")
            yield from _decoded(container, second, _states_length(container.format.name, path))
    except (av.FFmpegError, ValueError, OSError) as error:
        reason = getattr(error, "strerror", None) or error
        raise InputError(
            f"not readable as audio: it has no header, or is cut off or damaged ({reason})"
        ) from None


def _decoded(container: "InputContainer", second: int, check_length: bool) -> Blocks:
    """Times count from the start of the container, which the sound of a video may follow."""
    import av

    stream, origin = container.streams.audio[0], container.start_time or 0
    seeking = second > SEEK_MARGIN_SECONDS
    if seeking:
        container.seek(origin + (second - SEEK_MARGIN_SECONDS) * av.time_base)
    blocker, rate, position = None, 0, 0
    for frame in chain(container.decode(stream), [None]):
        if frame and not blocker:
            rate = frame.sample_rate
            blocker = av.AudioResampler("fltp", frame_size=rate)
            time = (frame.time or 0) - origin / av.time_base
            position = round(time * rate) if seeking or time > LENGTH_SLACK_SECONDS else 0
            for start in range(second * rate, min(position, (second + MAX_LEAD_IN) * rate), rate):
                yield np.zeros((min(rate, position - start), frame.layout.nb_channels)), rate
        for block in blocker.resample(frame) if blocker else ():
            if position + block.samples > second * rate:
                yield block.to_ndarray().T[max(0, second * rate - position) :], rate
            position += block.samples
    if stream.duration and stream.time_base:
        stated = float(stream.duration * stream.time_base)
    else:
        stated = 0 if container.streams.video else (container.duration or 0) / av.time_base
    if check_length and rate and position / rate < stated * STATED_SHARE - LENGTH_SLACK_SECONDS:
        raise InputError(CUT_OFF)


def _states_length(container: str, path: Path) -> bool:
    """Whether the length comes from a header, and is not FFmpeg's guess from the bit rate."""
    if container == "mp3":
        with path.open("rb") as handle:
            return bool(re.search(b"Xing|Info", handle.read(4096)))
    return "mp4" in container or "webm" in container
