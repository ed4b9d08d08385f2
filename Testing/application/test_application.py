import ast

import pytest

from .launch import INSIDE

CHECKS = [
    f"{path.stem}.{node.name}"
    for path in sorted(INSIDE.glob("*_checks.py"))
    for node in ast.parse(path.read_text("utf-8")).body
    if isinstance(node, ast.FunctionDef) and node.name.startswith("check_")
]


@pytest.mark.parametrize("check", CHECKS)
def test_in_slicer(outcomes, check):
    if outcomes[check]:
        pytest.fail(outcomes[check], pytrace=False)
