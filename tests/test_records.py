"""Only `sevens_env` writes a table's record."""

import ast
from pathlib import Path

import pytest

from sevens_env.engine.state import SEAT, TABLE

ROOT = Path(__file__).parents[1]
FIELDS = {*TABLE.names, *SEAT.names}
OWN_RECORDS = {"equity", "archetypes"}
"""These read observations alone, and some fields of their working memory have the same names."""


def writes_in(source):
    """The lines that assign to a field of a record, or into an array of records."""
    for node in ast.walk(ast.parse(source)):
        is_store = isinstance(getattr(node, "ctx", None), ast.Store)
        while is_store and isinstance(node, ast.Subscript):
            names_field = getattr(node.slice, "value", None) in FIELDS
            names_field &= getattr(node.value, "id", "") != "fields"  # Those of an observation.
            if names_field or getattr(node.value, "attr", "") in ("record", "records"):
                yield node.lineno
                break
            node = node.value


@pytest.mark.parametrize(
    "line", ['t["actor"][which] = 1', 'a, t["seats"]["stack"] = 1, 2', "b.records[0] |= t"]
)
def test_a_write_is_found(line):
    assert list(writes_in(line)) == [1]


def test_no_other_package_writes_a_record():
    paths = [path for top in ("agents", "training", "cli") for path in (ROOT / top).rglob("*.py")]
    sources = {path: path.read_text("utf-8") for path in paths}
    assert len(sources) > 100
    for path, source in sources.items():
        if path.parent.name in OWN_RECORDS:
            assert "TABLE" not in source.replace("_TABLES", "")
        else:
            assert (path, list(writes_in(source))) == (path, [])
