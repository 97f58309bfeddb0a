"""What the package imports, and what its compile cache is named after."""

import ast
import shutil
import subprocess
import sys
from pathlib import Path

import sevens_env
from sevens_env import jit

PACKAGE = Path(sevens_env.__file__).parent


def test_importing_the_environments_imports_no_torch():
    script = "import sys, sevens_env; print(*sys.modules)"
    modules = set(subprocess.check_output([sys.executable, "-c", script], text=True).split())
    assert "sevens_env" in modules
    assert not modules & {"torch", "sevens_agents", "sevens_training", "matplotlib"}


def imported_by(path, *, kernels_only=False):
    """The package's source files that one of them imports, or that its kernels use."""
    nodes, names = list(ast.walk(ast.parse(path.read_text("utf-8")))), []
    decorated = [node for node in nodes if getattr(node, "decorator_list", None)]
    kernels = [n for n in decorated if ast.unparse(n.decorator_list[0]) in ("kernel", "compiled")]
    used = {name.id for node in kernels for name in ast.walk(node) if isinstance(name, ast.Name)}
    for node in nodes:
        if isinstance(node, ast.ImportFrom):
            assert not node.level, "a relative import would escape this test"
            for alias in node.names:
                if not kernels_only or (alias.asname or alias.name) in used:
                    names += [node.module, f"{node.module}.{alias.name}"]
        elif isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
    files = {PACKAGE.parent / f"{name.replace('.', '/')}.py" for name in names}
    return {file for file in files if file.is_relative_to(PACKAGE) and file.is_file()}


def test_a_change_to_any_module_that_kernels_import_changes_the_cache_folder(tmp_path, monkeypatch):
    # Numba itself notices a change to the file that a kernel is in.
    roots = [path for path in PACKAGE.rglob("*.py") if b"\n@kernel" in path.read_bytes()]
    reached = set().union(*(imported_by(path, kernels_only=True) for path in roots))
    while more := set().union(*map(imported_by, reached)) - reached:
        reached |= more
    assert PACKAGE / "engine/betting.py" in reached
    reached -= {PACKAGE / "errors.py"}  # Only the Python functions beside the constants raise.

    package = shutil.copytree(PACKAGE, tmp_path / "sevens_env")
    monkeypatch.setattr(jit, "__file__", str(package / "jit.py"))
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "cache"))
    folder = jit._cache_folder.__wrapped__(package)
    for path in reached:
        with (package / path.relative_to(PACKAGE)).open("a") as source:
            source.write("# changed\n")
        before, folder = folder, jit._cache_folder.__wrapped__(package)
        assert folder != before, path
