"""A model's transform and its linear student as one ONNX graph, which gives the outputs of both."""

from collections.abc import Mapping

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from dreamlabel.encoders.onnx_runtime import IR_VERSION, OPSET
from dreamlabel.models.parts import ModelParts
from dreamlabel.students.adapters import FLOOR


def student_graph(parts: ModelParts, tensors: Mapping[str, np.ndarray]) -> onnx.ModelProto:
    """The scores are probabilities for classify, log odds for multilabel, and else a CRF's emissions."""
    graph, transform, weights = _Graph(), parts.transform, tensors["weights"]
    width, dimension = len(transform.centre), parts.dimension
    rows = graph.add("Sub", graph.columns(0, width), transform.centre)
    rows = graph.add("Mul" if transform.weighting.ndim == 1 else "MatMul", rows, transform.weighting)
    if transform.length:
        squares = graph.add("Add", graph.add("ReduceSumSquare", rows, np.array([1])), 1e-20)
        rows = graph.add("Mul", rows, graph.add("Div", transform.length, graph.add("Sqrt", squares)))
    if width < dimension:
        rows = graph.add("Concat", rows, graph.columns(width, dimension), axis=1)
    scores = graph.add("Add", graph.add("MatMul", rows, weights[:dimension]), weights[dimension])
    if parts.task == "classify":
        scores = graph.add("Softmax", scores)
    if (reserved := tensors.get("reserved")) is not None:  # scikit-learn's, for labels with no example
        shares = graph.add("Add", graph.add("Mul", scores, 1 - reserved.sum()), reserved)
        scores = graph.add("Max", shares, FLOOR)
    graph.nodes[-1].output[0] = "scores"
    graph.nodes.append(helper.make_node("Identity", [rows], ["transformed"]))
    whole = helper.make_graph(
        graph.nodes,
        "student",
        [helper.make_tensor_value_info("vectors", TensorProto.FLOAT, ["rows", dimension])],
        [
            helper.make_tensor_value_info("scores", TensorProto.FLOAT, ["rows", weights.shape[1]]),
            helper.make_tensor_value_info("transformed", TensorProto.FLOAT, ["rows", dimension]),
        ],
        graph.constants,
    )
    return helper.make_model(whole, opset_imports=[helper.make_opsetid("", OPSET)], ir_version=IR_VERSION)


class _Graph:
    def __init__(self) -> None:
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[onnx.TensorProto] = []

    def add(self, operation: str, *inputs: str | float | np.ndarray, axis: int | None = None) -> str:
        """The name of its result. An input is such a name, or a constant."""
        names = [each if isinstance(each, str) else self._constant(np.asarray(each)) for each in inputs]
        self.nodes.append(helper.make_node(operation, names, [f"step{len(self.nodes)}"], axis=axis))
        return self.nodes[-1].output[0]

    def columns(self, start: int, end: int) -> str:
        return self.add("Slice", "vectors", *np.array([[start], [end], [1]]))

    def _constant(self, value: np.ndarray) -> str:
        typed = value.astype(np.float32 if value.dtype.kind == "f" else np.int64)
        self.constants.append(numpy_helper.from_array(typed, f"constant{len(self.constants)}"))
        return self.constants[-1].name
