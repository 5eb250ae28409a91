import pytest

from tertulia.evaluation.lab.encoding import encoded_like
from tertulia.evaluation.lab.entity import Entity
from tertulia.evaluation.lab.folder import Folder
from tertulia.evaluation.lab.history import Experiment, Version
from tertulia.evaluation.lab.options import Options
from tertulia.evaluation.lab.report import experiment_sheet


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("mark", "encoding"),
    [("", "utf-8"), ("", "cp1252"), *(("\ufeff", e) for e in ("utf-8", "utf-16-le", "utf-16-be"))],
)
def test_a_new_version_keeps_the_files_line_ends_and_encoding(tmp_path, mark, encoding, end):
    (file := tmp_path / "p.txt").write_bytes(old := f"{mark}A café.{end}".encode(encoding))
    (tmp_path / "cases.csv").write_text("input,expected\nA,1\nB,2\nC,3\n")
    options = Options(program=["bot"], prompt_files=["p.txt"])
    lab = Folder.create(tmp_path, None, None, 0, options=options)
    new = Entity.of_program({"p.txt": "A café.\nBe brief.\n"})
    lab.switch_to(lab.history.add(Version(new, "edited", 0)))
    assert file.read_bytes() == f"{mark}A café.{end}Be brief.{end}".encode(encoding)
    lab.switch_to(0)
    assert file.read_bytes() == old


def test_text_that_the_encoding_cannot_hold_is_not_lost():
    assert encoded_like(b"caf\xe9\r\n", "café →\n") == "café →\r\n".encode()


def test_a_cycle_that_ended_before_it_had_an_objective_names_none(tmp_path):
    history = Folder.create(tmp_path, None, None, 0).history
    history.experiments.append(experiment := Experiment(0))
    history.abandon("Stopped.")
    sheet = experiment_sheet(history, experiment)
    assert sheet.title == "Cycle 1, abandoned"
    assert sheet.notes[-1].startswith("0 calls")
