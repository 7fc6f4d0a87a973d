import shutil

import pytest

from gaitviewer.gui.identify.panel import IdentifyPanel
from gaitviewer.recognition.gallery import Gallery
from gaitviewer.recognition.inputs import enroll_paths
from gaitviewer.synthetic import sample
from tests.gui.desk import desk, home  # noqa: F401


@pytest.fixture
def panel(desk):  # noqa: F811
    return desk.show(IdentifyPanel, 330, 400)


@pytest.fixture
def five(desk, tmp_path_factory, panel):  # noqa: F811
    """The panel with figures A to E enrolled. F is a stranger."""
    made = tmp_path_factory.getbasetemp() / "five.gallery"
    if not made.exists():
        clips = {clip: name for name, clips in sample.gallery_clips().items() for clip in clips if name != "Figure F"}
        list(enroll_paths(Gallery(made, create=True), clips))
    panel.gallery.open(shutil.copy(made, desk.folder / "class.gallery"))
    desk.settle()
    return panel
