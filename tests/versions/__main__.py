"""Records the output of each stage whose version was raised. It exits with 1 if another's output has changed.

usage: python -m tests.versions
"""

import sys

from gaitviewer.silhouette.model_file import network_installed
from tests.versions.stages import STAGES, record

refused = False
for name, stage in STAGES.items():
    try:
        if stage.needs_network and not network_installed():
            raise ValueError("It needs the person network. Install it, or name its file in GAITVIEWER_MODEL.")
        print(f"{name}: {record(name)}")
    except ValueError as error:
        print(f"{name}: {error}", file=sys.stderr)
        refused = True
sys.exit(refused)
