"""The methods of identification, by the names that users give them."""

from collections.abc import Callable, Iterable
from functools import partial

import numpy as np

from gaitviewer.errors import GaitviewerError
from gaitviewer.pipeline import versions
from gaitviewer.pipeline.analysis import WalkAnalysis
from gaitviewer.recognition.matcher import Matcher, Signature
from gaitviewer.recognition.matchers.combined import CombinedMatcher
from gaitviewer.recognition.matchers.gei import GeiMatcher
from gaitviewer.recognition.matchers.hmm import HmmMatcher
from gaitviewer.recognition.matchers.sopf import SopfMatcher
from gaitviewer.settings import Preset
from gaitviewer.storage.gallery_records import SignatureKey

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
    return _extract(get_matcher(method), walk)


def get_extractors(methods: Iterable[str]) -> Extractors:
    """Return each method's function from a walk to its signature, in a form that can be sent to a worker."""
    return {method: partial(_extract, get_matcher(method)) for method in methods}


def get_signature_key(method: str, preset: Preset, resegmented: bool = False) -> SignatureKey:
    """Return the key of a current signature. A resegmented walk's is stored beside that of its own masks."""
    feature_version = f"features {get_matcher(method).version}, fit {versions.FIT_VERSION}, {preset}"
    if not resegmented:
        return SignatureKey(method, feature_version)
    number, network = versions.get_mask_version("network")
    return SignatureKey(f"{method} redrawn", f"{feature_version}, masks {number} {network}")


def _extract(matcher: type[Matcher], walk: WalkAnalysis) -> Signature:
    """Return the signature at its stored precision, so that a gallery scores the same after it is reopened."""
    return matcher.signature(walk).astype(np.float32)
