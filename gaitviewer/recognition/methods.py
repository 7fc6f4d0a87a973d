"""The methods of identification, by the names that users give them."""

from collections.abc import Callable, Iterable
from functools import partial

import numpy as np

from gaitviewer.errors import GaitviewerError
from gaitviewer.pipeline.analysis import WalkAnalysis
from gaitviewer.recognition.matcher import Matcher, Signature
from gaitviewer.recognition.matchers.combined import CombinedMatcher
from gaitviewer.recognition.matchers.gei import GeiMatcher
from gaitviewer.recognition.matchers.hmm import HmmMatcher
from gaitviewer.recognition.matchers.sopf import SopfMatcher
from gaitviewer.settings import Settings
from gaitviewer.storage.cache import code_version

Extractors = dict[str, Callable[[WalkAnalysis], Signature]]

METHODS: dict[str, type[Matcher]] = {
    "combined": CombinedMatcher,
    "sopf": SopfMatcher,
    "hmm": HmmMatcher,
    "gei": GeiMatcher,
}
DEFAULT_METHOD = next(iter(METHODS))


def get_matcher(method: str) -> type[Matcher]:
    if method not in METHODS:
        raise GaitviewerError(f"There is no method “{method}”. Choose from {', '.join(METHODS)}.")
    return METHODS[method]


def compute_signature(walk: WalkAnalysis, method: str) -> Signature:
    """At the precision at which it is stored, so that a gallery scores the same after it is reopened."""
    return get_matcher(method).signature(walk).astype(np.float32)


def get_extractors(methods: Iterable[str]) -> Extractors:
    return {method: partial(compute_signature, method=method) for method in methods if get_matcher(method)}


def recipe(settings: Settings) -> str:
    """What stored signatures depend on. One that was made by other code or settings is computed again."""
    return f"{code_version('biped', 'gait', 'sopf', 'pipeline', 'recognition')} {settings.preset}"
