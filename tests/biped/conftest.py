from functools import cache

import pytest

from benchmarks.known_joints import Known
from gaitviewer.pipeline.stages import analyze
from gaitviewer.settings import Settings


@pytest.fixture(scope="session")
def fitted(filmed):
    """`fitted(scene)` gives the analysis of a generated clip and its true joints."""

    @cache
    def fit(scene, preset="default"):
        path, footage = filmed(scene)
        return analyze(path, Settings(preset)), Known.generated(footage.truth)

    return fit
