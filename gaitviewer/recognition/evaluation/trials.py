"""Analysed probes against an analysed gallery."""

from collections.abc import Sequence

from gaitviewer.common.progress import Progress, silent
from gaitviewer.errors import NoWalkError
from gaitviewer.recognition.evaluation.results import MethodResult, ProbeResult
from gaitviewer.recognition.evaluation.samples import Sample
from gaitviewer.recognition.identification import Identifier
from gaitviewer.recognition.matchers.training import Training
from gaitviewer.settings import Preset


def run_trial(
    samples: Sequence[Sample],
    method: str,
    preset: Preset,
    extractor: str | None = None,
    progress: Progress = silent,
    training: Training | None = None,
) -> MethodResult:
    """Identify the probes by the method's own signatures, or another extractor's. Their labels only mark them."""
    extractor = extractor or method
    gallery, probes = ([sample for sample in samples if sample.row.role == role] for role in ("gallery", "probe"))
    progress(0, f"Learning the gallery for {method}")
    identifier = enrol_samples(gallery, method, preset, extractor, training)
    people, results = {sample.row.person for sample in gallery}, []
    for number, sample in enumerate(probes):
        progress(number / len(probes), f"Identifying by {method}")
        answer, error = None, sample.error
        try:
            answer = None if error else identifier.identify(sample.signatures[extractor], sample.views_deg)
        except NoWalkError as cause:
            error = str(cause)
        results.append(ProbeResult(sample.row, answer, error, sample.row.person not in people))
    return MethodResult(tuple(sorted(people)), tuple(results))


def enrol_samples(
    gallery: Sequence[Sample], method: str, preset: Preset, extractor: str, training: Training | None
) -> Identifier:
    signatures = [signature for sample in gallery for signature in sample.signatures.get(extractor, ())]
    rows = [sample.row for sample in gallery for _ in sample.signatures.get(extractor, ())]
    views_deg = [view_deg for sample in gallery for view_deg in sample.views_deg] or None
    return Identifier(
        method, signatures, [r.person for r in rows], preset, [r.number for r in rows], views_deg, training
    )
