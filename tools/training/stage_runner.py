"""Execution of named stages in dependency order, with resumption after any stage."""

import hashlib
import os
import sys
from collections.abc import Callable, Collection, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ProcessPoolExecutor, wait
from dataclasses import dataclass
from graphlib import TopologicalSorter
from multiprocessing import get_context
from pathlib import Path
from uuid import uuid4

from signseek_engine.util.atomic_file import write_bytes_atomically

WORKER_COUNT = 2


@dataclass(frozen=True)
class Stage:
    """A picklable `run` function. It runs again if a dependency ran or an input changed.

    Attributes:
        input_paths: Files, or directories of files.
        prerequisites: Stages that must finish first, but do not cause this one to run again.
    """

    name: str
    run: Callable[[], object]
    dependencies: Sequence[str] = ()
    input_paths: Sequence[Path] = ()
    prerequisites: Sequence[str] = ()


class StageRunner:
    """Runs each stage in a new process, whose imports search `import_directory` first.

    `marker_directory` has a file for each finished stage: the digest of its inputs, and a run ID.
    """

    def __init__(
        self, stages: Sequence[Stage], marker_directory: Path, import_directory: Path
    ) -> None:
        self._stages = {stage.name: stage for stage in stages}
        self._marker_directory = marker_directory
        self._import_directory = import_directory

    def run_stages(self, target_names: Collection[str], repeat_names: Collection[str] = ()) -> None:
        """Run the targets and their dependencies, unless finished and not in `repeat_names`.

        After a failure, the stages that do not depend on the failed one still run.
        """
        self._marker_directory.mkdir(parents=True, exist_ok=True)
        for name in repeat_names:
            (self._marker_directory / name).unlink(missing_ok=True)
        sorter = TopologicalSorter(self._collect_dependencies(target_names))
        sorter.prepare()
        running_names: dict[Future[float], str] = {}
        errors: list[BaseException] = []
        with ProcessPoolExecutor(
            WORKER_COUNT,
            get_context("spawn"),
            _prepend_import_path,
            (self._import_directory,),
            max_tasks_per_child=1,
        ) as pool:
            while (ready_names := sorter.get_ready()) or running_names:
                for name in ready_names:
                    if self._is_finished(name):
                        print(f"{name}: finished earlier", flush=True)
                        sorter.done(name)
                    else:
                        (self._marker_directory / name).unlink(missing_ok=True)
                        running_names[pool.submit(_run_stage, self._stages[name])] = name
                if ready_names:
                    continue
                for future in wait(running_names, return_when=FIRST_COMPLETED).done:
                    name = running_names.pop(future)
                    if error := future.exception():
                        print(f"{name}: failed: {error!r}", flush=True)
                        errors.append(error)
                    else:
                        self._mark_finished(name)
                        print(f"{name}: finished in {future.result():.0f} s of CPU", flush=True)
                        sorter.done(name)
        if errors:
            raise errors[0]

    def _collect_dependencies(self, names: Collection[str]) -> dict[str, Sequence[str]]:
        graph: dict[str, Sequence[str]] = {}
        for name in names:
            dependencies = [*self._stages[name].dependencies, *self._stages[name].prerequisites]
            graph |= self._collect_dependencies(dependencies) | {name: dependencies}
        return graph

    def _compute_input_digest(self, name: str) -> str:
        stage = self._stages[name]
        marker_paths = [self._marker_directory / dependency for dependency in stage.dependencies]
        digest = hashlib.sha256()
        for path in [*marker_paths, *stage.input_paths]:
            for file_path in [path] if path.is_file() else sorted(path.glob("*")):
                digest.update(file_path.read_bytes())
        return digest.hexdigest()

    def _is_finished(self, name: str) -> bool:
        path = self._marker_directory / name
        return path.exists() and path.read_text().startswith(self._compute_input_digest(name))

    def _mark_finished(self, name: str) -> None:
        text = f"{self._compute_input_digest(name)} {uuid4().hex}\n"
        write_bytes_atomically(self._marker_directory / name, text.encode(), overwrite=True)


def _prepend_import_path(directory: Path) -> None:
    sys.path.insert(0, str(directory))


def _run_stage(stage: Stage) -> float:
    """Run `stage`, and return the CPU seconds of this process and its children."""
    print(f"{stage.name}: started", flush=True)
    stage.run()
    return sum(os.times()[:4])
