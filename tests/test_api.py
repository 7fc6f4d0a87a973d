import subprocess
import sys

import gaitviewer


def test_every_public_name_leads_to_the_thing_of_that_name():
    assert {"analyze", "WalkAnalysis", "Identification"} <= set(gaitviewer.__all__)
    assert [getattr(gaitviewer, name).__name__.split(".")[-1] for name in gaitviewer.__all__] == gaitviewer.__all__


def test_libraries_are_loaded_only_when_needed():
    program = """
import sys, gaitviewer
assert "numpy" not in sys.modules
gaitviewer.analyze, gaitviewer.export_results, gaitviewer.write_summary
import gaitviewer.export.tables
assert not {"pandas", "matplotlib", "PySide6"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", program], check=True)
