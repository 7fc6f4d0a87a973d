"""A network's graph of operators, read from LiteRT's file so that it can be changed before it is run."""

from typing import Any

import numpy as np

from gaitviewer.common.arrays import Array, Floats

COLUMN_AXIS = 2  # of (batch, row, column, channel)


class Graph:
    """Tensors are named by their numbers. A network of another build raises ValueError or LookupError."""

    def __init__(self, model: bytes) -> None:
        from ai_edge_litert import schema_py_generated as schema

        self._schema, self._network = schema, schema.ModelT.InitFromPackedBuf(model, 0)
        self._graph = self._network.subgraphs[0]
        self._makers = {operator.outputs[0]: operator for operator in self._graph.operators}
        self.input: int = self._graph.inputs[0]
        self.outputs: list[int] = list(self._graph.outputs)

    def list_activations(self) -> list[int]:
        """Return the tensors that depend on the input, in the order in which they are computed."""
        found = {self.input: None}
        for operator in self._graph.operators:
            if any(tensor in found for tensor in operator.inputs):
                found[operator.outputs[0]] = None
        return list(found)

    def get_shape(self, tensor: int) -> list[int]:
        return list(self._graph.tensors[tensor].shape)

    def set_shape(self, tensor: int, shape: list[int]) -> None:
        self._graph.tensors[tensor].shape, self._graph.tensors[tensor].shapeSignature = shape, None

    def get_inputs(self, tensor: int, kind: str) -> list[int]:
        """Return what a tensor is made of, or nothing if another kind of operator makes it."""
        maker = self._makers[tensor]
        code = self._network.operatorCodes[maker.opcodeIndex]
        is_of_kind = max(code.builtinCode, code.deprecatedBuiltinCode) == getattr(self._schema.BuiltinOperator, kind)
        return list(maker.inputs) if is_of_kind else []

    def set_inputs(self, tensor: int, inputs: list[int]) -> None:
        self._makers[tensor].inputs = inputs

    def read_weights(self, tensor: int, *shape: int) -> Floats:
        (halves,) = self.get_inputs(tensor, "DEQUANTIZE")
        values = np.frombuffer(bytes(self._network.buffers[self._graph.tensors[halves].buffer].data), np.float16)
        return values.reshape(shape).astype(np.float32)

    def add_integers(self, values: Array) -> int:
        """Return a new constant tensor."""
        buffer = self._schema.BufferT()
        buffer.data = values.astype(np.int32).view(np.uint8)
        self._network.buffers.append(buffer)
        return self._add_tensor([len(values)], self._schema.TensorType.INT32, len(self._network.buffers) - 1)

    def take_columns(self, tensor: int, columns: Array) -> int:
        """Return a new tensor, which has these columns of another."""
        schema, shape = self._schema, self.get_shape(tensor)
        shape[COLUMN_AXIS] = len(columns)
        taken = self._add_tensor(shape, schema.TensorType.FLOAT32, 0)
        code, operator = schema.OperatorCodeT(), schema.OperatorT()
        code.builtinCode = code.deprecatedBuiltinCode = schema.BuiltinOperator.GATHER
        operator.builtinOptionsType, operator.builtinOptions = (
            schema.BuiltinOptions.GatherOptions,
            schema.GatherOptionsT(),
        )
        operator.builtinOptions.axis, operator.opcodeIndex = COLUMN_AXIS, len(self._network.operatorCodes)
        operator.inputs, operator.outputs = [tensor, self.add_integers(columns)], [taken]
        self._network.operatorCodes.append(code)
        self._graph.operators.insert(self._graph.operators.index(self._makers[tensor]) + 1, operator)
        self._makers[taken] = operator
        return taken

    def to_bytes(self) -> bytes:
        """Return the file of the network, with only the operators that `outputs` need."""
        import flatbuffers

        needed = set(self.outputs)
        kept: list[Any] = []
        for operator in reversed(self._graph.operators):
            if needed.intersection(operator.outputs):
                needed.update(operator.inputs)
                kept.append(operator)
        self._graph.operators, self._graph.outputs = kept[::-1], self.outputs
        self._network.signatureDefs = self._network.metadata = None
        builder = flatbuffers.Builder(sum(len(each.data) for each in self._network.buffers if each.data is not None))
        builder.Finish(self._network.Pack(builder), b"TFL3")
        return bytes(builder.Output())

    def _add_tensor(self, shape: list[int], kind: int, buffer: int) -> int:
        tensor = self._schema.TensorT()
        tensor.shape, tensor.type, tensor.buffer = shape, kind, buffer
        self._graph.tensors.append(tensor)
        return len(self._graph.tensors) - 1
