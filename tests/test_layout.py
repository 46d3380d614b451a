"""What import-linter cannot see: private members, and SQL in strings."""

import ast
import re
from pathlib import Path

import dreamlabel

ROOT = Path(dreamlabel.__file__).parent
MODULES = {path.relative_to(ROOT).as_posix(): path.read_text("utf-8") for path in ROOT.rglob("*.py")}


def private_names(source):
    """Those that it defines, and those that it uses."""
    defined, used = set(), set()
    for node in ast.walk(ast.parse(source)):
        match node:
            case ast.FunctionDef(name) | ast.ClassDef(name) | ast.Name(name, ast.Store()):
                defined.add(name)
            case ast.Attribute(ast.Name("self"), name, ast.Store()):
                defined.add(name)
            case ast.Attribute(owner, name) if ast.unparse(owner) not in ("self", "cls", "super()"):
                used.add(name)
            case ast.alias(name):
                used.add(name)
    return tuple({name for name in names if re.match("_[^_]", name)} for names in (defined, used))


def test_no_module_uses_the_private_parts_of_another():
    names = {module: private_names(source) for module, source in MODULES.items()}
    ours = set().union(*(defined for defined, _ in names.values()))
    assert {module: (used - own) & ours for module, (own, used) in names.items() if (used - own) & ours} == {}
    assert private_names("project._store")[1] == {"_store"}


def test_all_sql_is_in_the_store_or_the_vector_cache():
    with_sql = {
        module
        for module, source in MODULES.items()
        if re.search(r"\b(SELECT|INSERT|UPDATE|DELETE|PRAGMA|ORDER BY) ", source)
    }
    assert {module for module in with_sql if not module.startswith("store/")} == {"encoders/cache.py"}
