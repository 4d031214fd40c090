"""No files import each other in a cycle, counting imports inside functions and under TYPE_CHECKING.

import-linter's `acyclic_siblings` would also forbid cycles between folders, which `workflows/` has.
"""

from graphlib import TopologicalSorter

import grimp


def test_no_files_import_each_other_in_a_cycle():
    graph = grimp.build_graph("webnovel_tui", cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    TopologicalSorter(imports).prepare()  # Raises CycleError, which lists the files.
