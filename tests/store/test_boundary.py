import ast
import re

from tests.support.processes import ROOT

PACKAGE = ROOT / "genrecrawl"
SQL = re.compile(r"\b(SELECT .* FROM|(INSERT|REPLACE) INTO|UPDATE \w+ SET|DELETE FROM|PRAGMA) ")


def touches_the_database(node):
    if isinstance(node, ast.Attribute):
        return node.attr == "db"
    return isinstance(node, ast.Constant) and isinstance(node.value, str) and SQL.search(node.value)


def test_only_storage_touches_the_database():
    found = {
        path.relative_to(PACKAGE)
        for path in PACKAGE.rglob("*.py")
        if any(map(touches_the_database, ast.walk(ast.parse(path.read_bytes()))))
    }
    # That one sorts in a scratch database of its own.
    assert [str(path) for path in found if path.parts[0] != "store"] == ["batch/copies.py"]
