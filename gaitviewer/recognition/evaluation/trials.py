"""Analysed probes against an analysed gallery."""

from collections.abc import Sequence

from gaitviewer.common.progress import Progress, silent
from gaitviewer.recognition.evaluation.results import MethodResult, ProbeResult
from gaitviewer.recognition.evaluation.samples import Sample
from gaitviewer.recognition.identification import Identifier
from gaitviewer.settings import Preset


def run_trial(
    samples: Sequence[Sample], method: str, preset: Preset, extractor: str | None = None, progress: Progress = silent
) -> MethodResult:
    """Identify the probes by the method's own signatures, or another extractor's. Their labels only mark them."""
    extractor = extractor or method
    gallery, probes = ([sample for sample in samples if sample.row.role == role] for role in ("gallery", "probe"))
    enrolled = [(signature, sample.row) for sample in gallery for signature in sample.signatures.get(extractor, ())]
    progress(0, f"Learning the gallery for {method}")
    identifier = Identifier(
        method,
        [signature for signature, _ in enrolled],
        [row.person for _, row in enrolled],
        preset,
        [row.number for _, row in enrolled],
    )
    people, results = {sample.row.person for sample in gallery}, []
    for number, sample in enumerate(probes):
        progress(number / len(probes), f"Identifying by {method}")
        answer = None if sample.error else identifier.identify(sample.signatures[extractor])
        results.append(ProbeResult(sample.row, answer, sample.error, sample.row.person not in people))
    return MethodResult(tuple(sorted(people)), tuple(results))
