"""The field's protocol for a data set with several views: each view's gallery against every other view's probes."""

from collections.abc import Sequence

import numpy as np
from natsort import natsorted

from gaitviewer.common.progress import Progress
from gaitviewer.errors import NoWalkError
from gaitviewer.recognition.evaluation.results import CrossView
from gaitviewer.recognition.evaluation.samples import Sample
from gaitviewer.recognition.evaluation.trials import enrol_samples
from gaitviewer.recognition.identification import Identifier
from gaitviewer.recognition.matchers.training import Training
from gaitviewer.settings import Preset

_COVARIATE = "view"


def run_cross_view(
    samples: Sequence[Sample], method: str, preset: Preset, training: Training | None, progress: Progress
) -> CrossView | None:
    """Return rank-1 for each pair of views, or None if the gallery has one view. The labels only sort the rows."""
    labelled = [sample for sample in samples if _COVARIATE in sample.row.covariates]
    gallery = [sample for sample in labelled if sample.row.role == "gallery"]
    views = natsorted({sample.row.covariates[_COVARIATE] for sample in labelled})
    if len({sample.row.covariates[_COVARIATE] for sample in gallery}) < 2:
        return None
    members = {sample.row.person for sample in gallery}
    probes = [sample for sample in labelled if sample.row.role == "probe" and sample.row.person in members]
    conditions = list(dict.fromkeys(probe.row.condition for probe in probes))
    right, tried = np.zeros((2, len(conditions), len(views), len(views)))
    for column, view in enumerate(views):
        progress(column / len(views), f"Identifying across views by {method}")
        if enrolled := [sample for sample in gallery if sample.row.covariates[_COVARIATE] == view]:
            identifier = enrol_samples(enrolled, method, preset, method, training)
            for probe in probes:
                cell = conditions.index(probe.row.condition), views.index(probe.row.covariates[_COVARIATE]), column
                tried[cell] += 1
                right[cell] += _is_right(identifier, probe)
    return CrossView(tuple(views), dict(zip(conditions, right / np.where(tried, tried, np.nan), strict=True)))


def _is_right(identifier: Identifier, probe: Sample) -> bool:
    try:
        return identifier.find_closest(probe.signatures.get(identifier.method, ()), probe.views_deg) == probe.row.person
    except NoWalkError:
        return False
