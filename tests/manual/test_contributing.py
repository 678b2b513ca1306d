"""The primitive that CONTRIBUTING.md adds."""

import ast
import importlib
import os
import re
import shutil
import subprocess
import sys

from tests.manual.pages import ROOT

PAGE = (ROOT / "CONTRIBUTING.md").read_text(encoding="utf-8")
FILES = dict(re.findall(r"^`(\S+)`:\n\n```\w+\n(.*?)^```", PAGE, re.DOTALL | re.MULTILINE))


def test_the_example_imports_what_exists():
    assert len(FILES) == 6 and not any((ROOT / name).exists() for name in FILES)
    statements = [each for name, code in FILES.items() if name.endswith(".py") for each in ast.parse(code).body]
    for statement in statements:
        if isinstance(statement, ast.ImportFrom) and not statement.module.endswith("draft_quality"):
            module = importlib.import_module(statement.module)
            assert [alias.name for alias in statement.names if not hasattr(module, alias.name)] == []


def test_the_example_passes_on_every_back_end(tmp_path):
    tree = tmp_path / "tree"
    for name in ("src", "tests", "addin", "certs", "manifests", "docs"):
        shutil.copytree(ROOT / name, tree / name)
    for name in ("pyproject.toml", "package-lock.json", "node_modules", ".tools"):
        (tree / name).symlink_to(ROOT / name)
    for name, code in FILES.items():
        (tree / name).write_text(code, encoding="utf-8")
    suites = ["tests/selftest/test_conformance.py", "tests/selftest/test_com.py"]
    command = [sys.executable, "-m", "pytest", "-q", *suites, "-k", "draft and quality"]
    environment = os.environ | {"PYTHONPATH": str(tree / "src")}
    finished = subprocess.run(command, cwd=tree, env=environment, capture_output=True, text=True, timeout=280)
    assert finished.returncode == 0 and "2 passed" in finished.stdout, finished.stdout
