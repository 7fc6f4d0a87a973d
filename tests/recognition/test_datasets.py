import pytest

from gaitviewer.errors import GaitviewerError
from gaitviewer.recognition.evaluation.datasets import read_dataset

LAYOUTS = {
    "CASIA A": {
        "silhouettes/fyc/00_1": ("fyc", "gallery", "side"),
        "silhouettes/fyc/00_3": ("fyc", "probe", "side"),
        "silhouettes/fyc/45_1": ("fyc", "probe", "oblique"),
        "silhouettes/fyc/90_1": None,
    },
    "CASIA B": {
        "001/nm-04/090": ("001", "gallery", "normal"),
        "001/nm-05/054": ("001", "probe", "normal"),
        "001/bg-01/090": ("001", "probe", "bag"),
        "001/cl-01/090": ("001", "probe", "coat"),
        "001/nm-01/000": ("001", "gallery", "normal"),
    },
    "CASIA B as video": {
        "001-nm-01-090.avi": ("001", "gallery", "normal"),
        "001-bg-02-108.avi": ("001", "probe", "bag"),
        "001-bkgrd-090.avi": None,
    },
    "CASIA C": {
        "001/fn01": ("001", "gallery", "normal"),
        "001/fn02": ("001", "probe", "normal"),
        "001/fq00": ("001", "probe", "fast"),
    },
    "KTH": {
        "walking/person01_walking_d1_uncomp.avi": ("person01", "gallery", "outdoor"),
        "walking/person01_walking_d4_uncomp.avi": ("person01", "probe", "indoor"),
        "running/person01_running_d1_uncomp.avi": ("person01", "probe", "running"),
        "boxing/person01_boxing_d1_uncomp.avi": None,
    },
    "OpenGait": {"ada/take2/side": ("ada", "gallery", "all"), "ada/take10/side": ("ada", "probe", "all")},
    "a training split alone": {"train/ada/a": ("ada", "gallery", "all"), "train/ada/b": ("ada", "probe", "all")},
    "training and test splits": {
        "train/ada/a": ("ada", "train", "all"),
        "test/gallery/ben/b": ("ben", "gallery", "all"),
        "test/probe/ben/a": ("ben", "probe", "all"),
    },
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_publishers_layout_gives_people_roles_and_conditions(tmp_path, layout):
    for name in LAYOUTS[layout]:
        file = tmp_path / (name if name.endswith(".avi") else f"{name}/001.png")
        file.parent.mkdir(parents=True, exist_ok=True)
        file.touch()
    found = {row.written_path: (row.person, row.role, row.condition) for row in read_dataset(tmp_path)}
    assert found == {name: place for name, place in LAYOUTS[layout].items() if place}


def test_another_folder_is_refused_with_advice(tmp_path):
    (tmp_path / "001.tar.gz").touch()
    with pytest.raises(GaitviewerError, match="Unpack any archives"):
        read_dataset(tmp_path)
