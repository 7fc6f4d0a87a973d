"""The landmark network without the sides of its square picture, which an upright person does not reach.

Its fine layers, which take most of the time, work alike on a picture of any width. The coarse ones need the whole
square, so the outermost features are repeated for them.
"""

import numpy as np

from gaitviewer.silhouette.network_graph import COLUMN_AXIS, Graph

_CELL_PX = 16  # of the coarsest layer that is trimmed


def trim_sides(graph: Graph, trimmed_px: int) -> None:
    """Take so much, in whole cells, off the left and the right of the input and of the outputs that are pictures."""
    shapes = {tensor: graph.get_shape(tensor) for tensor in graph.list_activations()}
    widths = {tensor: shape[COLUMN_AXIS] for tensor, shape in shapes.items() if len(shape) > COLUMN_AXIS}
    cells, margin, layers = widths[graph.input] // _CELL_PX, trimmed_px // _CELL_PX, list(widths)[1:]
    # The coarse layers begin after `padded`, and rejoin the fine ones where `enlarged` is added to those.
    padded = graph.get_inputs(next(each for each in layers if widths[each] < cells), "DEPTHWISE_CONV_2D")[0]
    enlarged, *finer = (each for each in layers if graph.get_inputs(each, "RESIZE_BILINEAR"))
    (joined,) = (each for each in layers if enlarged in graph.get_inputs(each, "ADD"))

    for tensor in widths.keys() - {padded, enlarged}:
        shapes[tensor][COLUMN_AXIS] -= 2 * margin * (widths[tensor] // cells)
        graph.set_shape(tensor, shapes[tensor])
    for tensor in finer:
        small, _ = graph.get_inputs(tensor, "RESIZE_BILINEAR")
        graph.set_inputs(tensor, [small, graph.add_integers(np.array(shapes[tensor][1:3]))])

    kept, (narrow, padding) = np.arange(margin, cells - margin), graph.get_inputs(padded, "PAD")
    graph.set_inputs(padded, [graph.take_columns(narrow, np.arange(cells).clip(kept[0], kept[-1]) - margin), padding])
    (fine,) = set(graph.get_inputs(joined, "ADD")) - {enlarged}
    graph.set_inputs(joined, [graph.take_columns(enlarged, kept), fine])
