"""From transcribed audio to a model with both front ends."""

import logging
import shutil
from collections.abc import Sequence
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

from threadpoolctl import threadpool_limits

from angie.acoustics.loading import FILES
from angie.cache import digest
from angie.errors import InputError, UsageError
from angie.files import PathLike
from angie.formats.recordings import Recording
from angie.jobs.words.typed_phonemes import UserWords
from angie.jobs.words.vocabulary import Vocabulary
from angie.model import Model, ModelLike
from angie.sublexical.language import Language
from angie.training.acoustics import COPIES, EPOCHS
from angie.training.acoustics.corpus import Corpus
from angie.training.acoustics.flat_start import train_gaussian
from angie.training.acoustics.labelling import Labeller


def train_acoustics(
    recordings: Sequence[Recording],
    out: PathLike,
    *,
    model: ModelLike = None,
    words: UserWords = None,
    neural: bool = True,
    rules: bool = True,
    copies: int = COPIES,
    epochs: int = EPOCHS,
    channel: int | None = None,
    jobs: int | None = None,
    work: PathLike | None = None,
) -> dict[str, str]:
    """Writes a copy of `model` with new acoustics. Returns why each unused recording was left out.

    The head sees `copies` of the corpus, all but one degraded. Without `rules`, phonemes have no
    variants. Finished steps are kept below `work` until the end, so the same call resumes.
    """
    if neural and not find_spec("torch"):
        raise UsageError(
            "training the neural front end needs PyTorch: install angie[train], or use --no-neural"
        )
    if copies < 1 or epochs < 3:
        raise UsageError("training needs at least 1 copy and 3 epochs")
    Model.check_target(out)
    language = Language(model)
    parent = Path(work) if work else Path(f"{Path(out).resolve()}.work")
    folder = parent / _signature(recordings, language, [words, rules, copies, epochs, channel])
    if folder.is_dir():
        logging.getLogger("angie").info("Going on from the steps kept in %s.", folder)
    corpus = Corpus(recordings, Vocabulary(language, words), folder, channel)
    labeller = Labeller(language, rules=rules)
    if neural:
        from angie.training.acoustics.rounds import Rounds

        rounds = Rounds(corpus, labeller, copies, jobs)  # fails now if there is no encoder
    with threadpool_limits(1):  # Sums must come out the same however many cores there are.
        trained = {"gaussian": train_gaussian(corpus, labeller)}
        if neural:
            trained["neural"] = rounds.train(trained["gaussian"], epochs)
    with Model.writing(out, base=language.model) as draft:
        for name, file in FILES.items():
            (draft.folder / file).unlink(missing_ok=True)
            if name in trained:
                shutil.copyfile(trained[name], draft.folder / file)
    shutil.rmtree(folder)
    with suppress(OSError):
        parent.rmdir()
    return corpus.failures


def _signature(recordings: Sequence[Recording], language: Language, settings: list[object]) -> str:
    """Names a run's work folder, so that steps made from other input are never taken up."""
    parts: list[object] = [settings, language.model.folder, list(language.grammar.sources.values())]
    files = [Path(each) for each in settings if isinstance(each, str | Path)]
    for path in [*files, *(each.path for each in recordings), *language.model.folder.rglob("*")]:
        with suppress(OSError):
            status = path.stat()
            parts.append([status.st_size, status.st_mtime_ns])
    for recording in recordings:
        with suppress(InputError):
            parts.append([recording, recording.transcript()])
    return digest(map(repr, parts))
