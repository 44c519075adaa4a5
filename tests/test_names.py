"""A search for a class's name finds one thing."""

import ast
from collections import Counter
from pathlib import Path

import dialexp


def test_no_class_name_is_defined_twice():
    modules = (ast.parse(file.read_text("utf-8")) for file in Path(dialexp.__file__).parent.rglob("*.py"))
    names = Counter(node.name for module in modules for node in module.body if isinstance(node, ast.ClassDef))
    assert [name for name, count in names.items() if count > 1 and not name.startswith("_")] == []
