import os

import psutil
import pytest

from tertulia.errors import InputError
from tertulia.models.base import Fault, ModelError
from tertulia.models.embedded.cores import usable_cores
from tertulia.models.embedded.selection import select_files
from tertulia.models.embedded.sources import HubSource, check_name, is_downloaded, locate


@pytest.mark.parametrize("name", ["smollm2-360m", "SMOLLM2-360M", "SmolLM2-360M-Instruct"])
def test_built_in_names_have_one_stored_form(name):
    assert check_name(name) == "smollm2-360m"


@pytest.mark.parametrize(
    ("name", "choice"),
    [
        ("a/b-1.5", ""),
        ("a/b-1.5:Q4_K_M", "Q4_K_M"),
        ("a/b-1.5:m.gguf", "m.gguf"),
        ("a/b-1.5/big/m.gguf", "big/m.gguf"),
    ],
)
def test_hub_names(name, choice):
    assert check_name(name) == name
    assert locate(name) == HubSource("a/b-1.5", choice)


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("smolm2-360m", "Did you mean smollm2-360m"),
        ("", "Use one of smollm3-3b"),
        ("x" * 5000, "no local model"),
        ("nul\0", "no local model"),
        ("models/gone.gguf", "no model file"),
        ("a/b/../../c.gguf", "no model file"),
    ],
    ids=["typo", "empty", "long", "nul", "missing", "parent"],
)
def test_bad_names(name, message):
    with pytest.raises(InputError, match=message):
        check_name(name)
    assert not is_downloaded(name)


def test_a_file_is_checked_and_made_absolute(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "my model.gguf").write_bytes(b"GGUF")
    (tmp_path / "page.gguf").write_bytes(b"<html>")
    assert check_name("my model.gguf") == str(tmp_path / "my model.gguf")
    assert is_downloaded("my model.gguf")
    with pytest.raises(InputError, match="not a GGUF file"):
        check_name("page.gguf")


SPLIT = ["big/m-Q8_0-00001-of-00002.gguf", "big/m-Q8_0-00002-of-00002.gguf"]
BUILDS = ["m-F16.gguf", "m-BF16.gguf", "mmproj-Q4_K_M.gguf", "my-model-Q4_K_M.gguf", *SPLIT]


@pytest.mark.parametrize(
    ("choice", "files"),
    [
        ("", ["my-model-Q4_K_M.gguf"]),
        ("f16", ["m-F16.gguf"]),
        ("Q8_0", SPLIT),
        ("m-BF16.gguf", ["m-BF16.gguf"]),
    ],
)
def test_choosing_a_build(choice, files):
    assert select_files(HubSource("a/b", choice), BUILDS) == files


@pytest.mark.parametrize(
    ("choice", "paths", "message"),
    [
        ("Q2_K", BUILDS, "It has m-F16.gguf"),
        ("", SPLIT[:1], "lacks big/m-Q8_0-00002"),
        ("", ["pytorch_model.bin"], "Use a GGUF build"),
    ],
)
def test_no_build_to_choose(choice, paths, message):
    with pytest.raises(ModelError, match=message) as raised:
        select_files(HubSource("a/b", choice), paths)
    assert raised.value.fault is Fault.UNKNOWN_MODEL


@pytest.mark.parametrize(
    ("files", "cores"),
    [
        ({}, 6),
        ({"cpu.max": "max 100000"}, 6),
        ({"cpu.max": "50000 100000"}, 1),
        ({"app/cpu.max": "250000 100000"}, 2),
        ({"cpu/cpu.cfs_quota_us": "300000", "cpu/cpu.cfs_period_us": "100000"}, 3),
        ({"cpu/cpu.cfs_quota_us": "-1", "cpu/cpu.cfs_period_us": "100000"}, 6),
    ],
)
def test_threads_follow_affinity_and_quota(files, cores, tmp_path, monkeypatch):
    monkeypatch.setattr(psutil, "cpu_count", lambda logical: 8)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(6), raising=False)
    tree = {f"sys/fs/cgroup/{name}": text for name, text in files.items()}
    for name, text in (tree | {"proc/self/cgroup": "0::/app/job\n"}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    assert usable_cores(tmp_path) == cores
