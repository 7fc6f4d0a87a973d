import shutil

import numpy as np
import pytest

from gaitviewer.recognition.matchers.gei import GeiMatcher
from tests.versions import stages


@pytest.mark.parametrize("name", stages.STAGES)
def test_a_stages_output_changes_only_with_its_version(name, request):
    stage = stages.STAGES[name]
    if stage.needs_network:
        request.getfixturevalue("network")
    version, recorded = stages.load_record(name)
    assert version == stage.get_version(), "Record the new version: python -m tests.versions"
    changes = stages.list_changes(name, recorded, stages.compute_output(name))
    assert not changes, f"Raise {stage.constant}, then run python -m tests.versions"


def test_a_changed_output_is_recorded_only_under_a_new_version(tmp_path, monkeypatch):
    monkeypatch.setattr(stages, "RECORDS", shutil.copytree(stages.RECORDS, tmp_path / "recorded"))
    signature = GeiMatcher.signature
    monkeypatch.setattr(GeiMatcher, "signature", lambda walk: np.sqrt(signature(walk)))
    with pytest.raises(ValueError, match=r"Raise GeiMatcher\.version"):
        stages.record("signature-gei-default")
    monkeypatch.setattr(GeiMatcher, "version", GeiMatcher.version + 1)
    assert [stages.record("signature-gei-default") for _ in range(2)] == ["recorded", "unchanged"]
