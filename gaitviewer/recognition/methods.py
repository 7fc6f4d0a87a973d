"""The methods of identification, by the names that users give them."""

from collections.abc import Callable, Iterable
from functools import partial

import numpy as np

from gaitviewer.errors import GaitviewerError
from gaitviewer.pipeline import versions
from gaitviewer.recognition.matcher import Matcher, Signature, SilhouetteMatcher
from gaitviewer.recognition.matchers.combined import CombinedMatcher
from gaitviewer.recognition.matchers.frames import AnyWalk, get_silhouettes
from gaitviewer.recognition.matchers.gei import GeiMatcher
from gaitviewer.recognition.matchers.hmm import HmmMatcher
from gaitviewer.recognition.matchers.side_view import estimate_view_deg
from gaitviewer.recognition.matchers.sopf import SopfMatcher
from gaitviewer.settings import Preset
from gaitviewer.silhouette.walk import Walk
from gaitviewer.storage.gallery_records import SignatureKey

Extractors = dict[str, Callable[[AnyWalk], Signature]]

METHODS: dict[str, type[Matcher]] = {
    "combined": CombinedMatcher,
    "sopf": SopfMatcher,
    "hmm": HmmMatcher,
    "gei": GeiMatcher,
}
DEFAULT_METHOD = next(iter(METHODS))
VIEW = "view"  # a walk's angle from the side, which is extracted and stored like a signature of one number
_VIEW_VERSION = 1


def get_matcher(method: str) -> type[Matcher]:
    if method not in METHODS:
        raise GaitviewerError(f"There is no method “{method}”. Choose from {', '.join(METHODS)}.")
    return METHODS[method]


def compute_signature(walk: AnyWalk, method: str) -> Signature:
    return _extract(get_matcher(method), walk)


def get_extractors(methods: Iterable[str]) -> Extractors:
    """Return each method's function from a walk to its signature, and VIEW's, in a form that workers can take."""
    return {method: partial(_extract, get_matcher(method)) for method in methods} | {VIEW: _extract_view}


def needs_fit(methods: Iterable[str]) -> bool:
    """Return whether any of these extractors is of a method that looks at the fitted body, or is unknown."""
    return not all(name == VIEW or issubclass(METHODS.get(name, Matcher), SilhouetteMatcher) for name in methods)


def get_signature_key(method: str, preset: Preset, resegmented: bool = False) -> SignatureKey:
    """Return the key of a current signature. A resegmented walk's is stored beside that of its own masks."""
    version = _VIEW_VERSION if method == VIEW else get_matcher(method).version
    feature_version = f"features {version}, fit {versions.FIT_VERSION}, {preset}"
    if not resegmented:
        return SignatureKey(method, feature_version)
    number, network = versions.get_mask_version("network")
    return SignatureKey(f"{method} redrawn", f"{feature_version}, masks {number} {network}")


def _extract(matcher: type[Matcher], walk: AnyWalk) -> Signature:
    """Return the signature, with no rows if the method cannot use the walk.

    It has its stored precision, so that a gallery scores the same after it is reopened.
    """
    if not isinstance(walk, Walk):
        signature = matcher.signature(walk)
    else:
        signature = matcher.describe(walk) if issubclass(matcher, SilhouetteMatcher) else np.empty((0, 1))
    return (signature if np.isfinite(signature).all() else signature[:0]).astype(np.float32)


def _extract_view(walk: AnyWalk) -> Signature:
    return np.full((1, 1), estimate_view_deg(get_silhouettes(walk)), np.float32)
