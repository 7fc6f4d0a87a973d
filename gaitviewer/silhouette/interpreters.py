"""LiteRT's interpreters for one network, which any thread may use."""

import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from gaitviewer.common.arrays import Floats

_STANDARD_ERROR = 2
_silencing = threading.Lock()  # two at once could leave it silent for good


@contextmanager
def _silence_stderr() -> Iterator[None]:
    """Discard standard error, on which LiteRT announces itself from C++ with no setting against it."""
    if sys.__stderr__ is None:
        yield
        return
    with Path(os.devnull).open("wb") as nowhere, os.fdopen(os.dup(_STANDARD_ERROR), "wb") as kept:
        os.dup2(nowhere.fileno(), _STANDARD_ERROR)
        try:
            yield
        finally:
            os.dup2(kept.fileno(), _STANDARD_ERROR)


class Interpreters:
    """Copies of one network, as many as there are threads in it at once. Outputs are told apart by their sizes."""

    def __init__(self, model: bytes, input_size: tuple[int, int], output_sizes: tuple[int, ...]) -> None:
        self._model = model
        self._idle = [interpreter := self._copy()]
        self._input = {tuple(i["shape"]): i["index"] for i in interpreter.get_input_details()}[1, *input_size[::-1], 3]
        by_size = {int(np.prod(output["shape"])): output["index"] for output in interpreter.get_output_details()}
        self._outputs = [by_size[size] for size in output_sizes]

    def run(self, picture: Floats) -> list[Floats]:
        try:
            interpreter = self._idle.pop()
        except IndexError:
            interpreter = self._copy()
        interpreter.set_tensor(self._input, picture[None])
        interpreter.invoke()
        outputs = [interpreter.get_tensor(output).ravel() for output in self._outputs]
        self._idle.append(interpreter)
        return outputs

    def _copy(self) -> Any:
        from ai_edge_litert.interpreter import Interpreter

        with _silencing, _silence_stderr():
            interpreter = Interpreter(model_content=self._model, num_threads=1)
            interpreter.allocate_tensors()
        return interpreter
