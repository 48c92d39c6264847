"""The package's layout and its public names."""

import ast
import inspect
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pandas as pd
import pytest

import prep_adapters as prep

ROOT = Path(prep.__file__).parent
MODULES = [path for path in ROOT.rglob("*.py") if path.name != "__init__.py"]
VERBS = [name for name in vars(prep.PrepAccessor) if not name.startswith("_")]
FUNCTIONS = [name for name in prep.__all__ if name.islower()]
# A layer imports only from itself and from layers with a lower number.
LAYERS = {"theory": 0, "checks": 1, "core": 2, "adapters": 3, "analyses": 3}
LAYERS |= {"forecast": 4, "report": 5}


def imports(path):
    """Yield every module that a file imports, inside its functions too."""
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert not node.level
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


@pytest.mark.parametrize("layer", LAYERS)
def test_imports_run_one_way(layer):
    allowed = {layer, *(name for name in LAYERS if LAYERS[name] < LAYERS[layer])}
    found = {name for path in (ROOT / layer).rglob("*.py") for name in imports(path)}
    ours = {
        (*name.split("."), "")[1] for name in found if name.startswith("prep_adapters")
    }
    assert layer in ours
    assert ours <= allowed
    libraries = {name.partition(".")[0] for name in found} - sys.stdlib_module_names
    only_read = "pingouin marginaleffects pyfixest linearmodels lifelines tea_tasting"
    assert libraries.isdisjoint(only_read.split())
    if layer == "theory":
        assert libraries == {"numpy", "scipy", "prep_adapters"}


def test_only_libraries_folders_repeat_a_name():
    shared = [path for path in MODULES if path.parent.parent.name != "adapters"]
    classes = [
        name
        for path in shared
        for name in re.findall(
            r"(?m)^class ([A-Z]\w+)", path.read_text(encoding="utf-8")
        )
    ]
    counts = Counter([*classes, *(path.stem for path in shared)])
    assert [name for name, count in counts.items() if count > 1] == []


@pytest.mark.parametrize("name", FUNCTIONS)
def test_help_explains_every_option(name):
    function = getattr(prep, name)
    entries = re.findall(r"(?m)^\*?(\w[\w, ]*) : .*\n    \S", inspect.getdoc(function))
    explained = {option for entry in entries for option in entry.split(", ")}
    assert explained == set(inspect.signature(function).parameters)


@pytest.mark.parametrize("verb", VERBS)
def test_the_accessor_shows_each_functions_signature_and_help(verb):
    method, function = getattr(pd.DataFrame().prep, verb), getattr(prep, verb)
    expected = list(inspect.signature(function).parameters)[1:]
    assert list(inspect.signature(method).parameters) == expected
    assert method.__doc__ == function.__doc__


@pytest.mark.parametrize("name", prep.__all__)
def test_every_public_name_has_an_example(name):
    assert ">>>" in getattr(prep, name).__doc__


def test_importing_loads_no_optional_library():
    optional = "matplotlib pingouin docx pypdf lxml duckdb dask ibis"
    code = "import sys; from prep_adapters import *; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert set(optional.split()).isdisjoint(loaded)
