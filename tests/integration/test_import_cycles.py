"""Import cycles between any two or more modules."""

import graphlib

import grimp

PACKAGES = ["sevens_env", "sevens_agents", "sevens_training", "sevens_cli"]


def test_no_modules_import_each_other_in_a_cycle():
    """The contracts compare siblings, so they miss a cycle through a package's `__init__`."""
    graph = grimp.build_graph(*PACKAGES, cache_dir=None)
    imports = {name: graph.find_modules_directly_imported_by(name) for name in graph.modules}
    order = list(graphlib.TopologicalSorter(imports).static_order())  # or raises CycleError
    assert order.index("sevens_env.errors") < order.index("sevens_env")
