"""Tunes the weights of `angie phones`, and prints them for angie/jobs/phones.py.

python -m tools.alignment.tune_phones [LM...] [--acoustics NAME] [--durations]

The reference is timit-dev, the only phonetic transcription at hand. Few weights are tuned, in
coarse steps, and every model of phone strings gets the same treatment.
"""

import argparse
import logging

from angie.jobs.phones import SETTINGS, PhoneRecognizer
from tools.alignment import timit
from tools.tuning import tune

STEPS = {"network": 0.2, "per_phone": 0.5, "variants": 0.3, "edges": 0.3}
LEAST_GAIN = 2  # errors; less is noise


def tuned(lm: str, acoustics: str, durations: bool) -> None:
    recognizer = PhoneRecognizer(acoustics=acoustics, lm=lm, durations=durations)
    graphs = {each.id: recognizer.front_end.graph(each.path) for each in timit.RECORDINGS}

    def errors(point: dict[str, float]) -> float:
        recognizer.settings = recognizer.settings._replace(**point)
        heard = {key: [p.label for p in recognizer.phones(g).phones] for key, g in graphs.items()}
        return timit.phone_errors(heard).errors

    steps = {"durations": 0.2} if durations else STEPS
    print(lm, *tune(errors, recognizer.settings._asdict(), steps, rounds=1, least_gain=LEAST_GAIN))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lms", nargs="*", default=list(SETTINGS))
    parser.add_argument("--acoustics", default="neural")
    parser.add_argument("--durations", action="store_true")
    arguments = parser.parse_args()
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    for name in arguments.lms:
        tuned(name, arguments.acoustics, arguments.durations)
