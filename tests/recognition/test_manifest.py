import pytest

from gaitviewer.errors import GaitviewerError
from gaitviewer.recognition.evaluation import manifest
from gaitviewer.recognition.evaluation.manifest import read_manifest

CLEAN = "path,person,role,first_frame,last_frame,shoes\na.mp4,007,gallery,0,49,boots\nin/b.mp4,007,probe,,,flat\n"


@pytest.fixture
def read(tmp_path):
    (tmp_path / "in").mkdir()
    for name in ("a.mp4", "in/b.mp4"):
        (tmp_path / name).touch()

    def written(text):
        (tmp_path / "m.csv").write_bytes(text.encode() if isinstance(text, str) else text)
        return read_manifest(tmp_path / "m.csv")

    return written


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        CLEAN.replace(",", ";"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", " , "),
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", "\n,,,,,\n\n"),
        CLEAN.replace("\n", ",,\n"),
        "Our study, spring\n\n" + CLEAN + "# the end\n",
        CLEAN.replace("path,person,role,first_frame", "Path,PERSON,Role,First frame").replace("probe", "Probe"),
        CLEAN.replace("0,49", '0.0,"49,00"').replace("in/", "in\\"),
    ],
)
def test_a_manifest_reads_the_same_however_it_was_saved(read, tmp_path, text):
    rows = [(r.path, r.person, r.role, r.first_frame, r.last_frame, r.covariates) for r in read(text)]
    assert rows == [
        (tmp_path / "a.mp4", "007", "gallery", 0, 49, {"shoes": "boots"}),
        (tmp_path / "in/b.mp4", "007", "probe", None, None, {"shoes": "flat"}),
    ]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (CLEAN.replace("in/b", "c"), "row 3 names “c.mp4”, which is not there"),
        ("Title\n\n" + CLEAN.replace("probe", "test"), "row 5 has the role “test”"),
        (CLEAN.replace("007,probe", ",probe"), "row 3 has no person"),
        (CLEAN.replace("007,probe", "7,probe"), "row 2 has the person “007” and row 3 “7”"),
        (CLEAN.replace("0,49", "50,49"), "row 2 ends at frame 49"),
        (CLEAN.replace("49", "1.000"), "row 2 has the last_frame “1.000”"),
        (CLEAN.replace("boots", "boots,black"), "row 2 has more cells"),
        (CLEAN + "in/../a.mp4,007,probe,49,90\n", "rows 2 and 4 put the same frames"),
        (CLEAN + "a.mp4,007,probe\n", "rows 2 and 4 put the same frames"),
        (CLEAN + "a.mp4,008,train\n", "rows 2 and 4 put the same frames of “a.mp4” in the training"),
        (CLEAN.replace("shoes", "Role"), "“role” twice"),
        (CLEAN.replace("person", "who"), "no header"),
        ("", "no header"),
        (CLEAN.encode("utf-16"), "not UTF-8"),
    ],
)
def test_a_fault_is_named_with_its_row(read, text, cause):
    with pytest.raises(GaitviewerError, match=rf"m\.csv: .*{cause}"):
        read(text)


def test_ranges_that_only_touch_do_not_overlap(read):
    assert read(CLEAN + "a.mp4,007,probe,50,90\n")[-1].first_frame == 50


def test_too_many_rows_are_refused(read, monkeypatch):
    monkeypatch.setattr(manifest, "MAX_ROWS", 1)
    with pytest.raises(GaitviewerError, match="1 rows at most"):
        read(CLEAN)
