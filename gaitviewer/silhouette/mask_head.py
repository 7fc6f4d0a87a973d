"""The landmark network's last layers, which sharpen its mask, run only around the person.

They have few channels at a high resolution, so LiteRT spends over a third of the network's time on them, and most of
that on the empty scene. The weights are read from the network's file, and the result is the same.
"""

from typing import NamedTuple

import cv2
import numpy as np

from gaitviewer.common.arrays import Array, Floats, Pixels
from gaitviewer.common.kernels import kernel
from gaitviewer.silhouette.network_graph import Graph

_MARGIN = 11  # features; a little more than half the depth of a trunk
_RIM = 4  # pixels of a result in which its edge shows
_SUREST = 20.0  # log odds
_CEILING = np.float32(6)  # of the network's activations
_RUN = 512  # pixels that are worked on at once, in the fastest memory


class _Layer(NamedTuple):
    """A 3×3 filter for each channel, then a mixing of channels. All but the last add their input."""

    filters: Floats  # (channel, 9)
    filter_biases: Floats
    mixing: Floats  # (new channel, channel)
    mixing_biases: Floats


class MaskHead:
    def __init__(self, coarse: list[_Layer], fine: list[_Layer]) -> None:
        self._stages, self.channels = (coarse, fine), len(coarse[0].filters)

    def compute_mask(self, features: Floats, columns: Floats) -> Pixels:
        """Return the coverage at twice the size of the features (row, column, channel).

        `columns` are some of the mask's in which the person is. The window around them widens until it holds them.
        """
        height, side, _ = features.shape
        mask, ends = np.zeros((2 * height, 2 * side), np.uint8), np.array([columns.min(), columns.max()]) / 2
        ends, widening = ends.clip(0, side).astype(int), np.ones(2, bool)
        while widening.any():
            left, right = ends = (ends + widening * (-_MARGIN, _MARGIN)).clip(0, side)
            odds = self._run(features[:, left:right])
            widening = (odds[:, [0, -1]] > 0).any(axis=0) & (ends != (0, side))
        mask[_RIM:-_RIM, 2 * left + _RIM : 2 * right - _RIM] = 255 / (1 + np.exp(-odds.clip(-_SUREST, _SUREST)))
        return mask

    def _run(self, features: Floats) -> Array:
        """Return the log odds of the person, without the rim."""
        height, width, channels = features.shape
        planes: Array = np.ascontiguousarray(features.transpose(2, 0, 1)).reshape(channels, -1)
        for layer in self._stages[0]:
            planes = _apply_layer(planes, width, *layer)
        planes = cv2.resize(planes.reshape(-1, width), None, fx=2, fy=2).reshape(channels, -1)
        for layer in self._stages[1]:
            planes = _apply_layer(planes, 2 * width, *layer)
        return planes.reshape(2 * height, 2 * width)[_RIM:-_RIM, _RIM:-_RIM]


def split_off_head(graph: Graph, mask_px: int) -> MaskHead:
    """Make the network give features in place of its mask, and return the head that finishes them."""
    read = graph.read_weights

    def take_layers(tensor: int) -> tuple[int, list[_Layer]]:
        """Return the input of the residual layers that end in this tensor, and the layers in their order."""
        layers: list[_Layer] = []
        while (added := graph.get_inputs(tensor, "ADD")) and (mixed := graph.get_inputs(added[1], "CONV_2D")):
            filtered = graph.get_inputs(mixed[0], "DEPTHWISE_CONV_2D")
            if filtered[:1] != added[:1]:
                break
            filters = read(filtered[1], 9, channels).T.copy()
            layer = _Layer(filters, read(filtered[2], -1), read(mixed[1], channels, channels), read(mixed[2], -1))
            tensor, layers = added[0], [layer, *layers]
        return tensor, layers

    (mask,) = (output for output in graph.outputs if np.prod(graph.get_shape(output)) == mask_px**2)
    sharpened, filters, bias = graph.get_inputs(mask, "CONV_2D")
    channels = graph.get_shape(sharpened)[-1]
    ones = np.ones((1, channels), np.float32)
    last = _Layer(read(filters, 9, channels).T.copy(), 0 * ones[0], ones, read(bias, 1))
    enlarged, fine = take_layers(sharpened)
    small, _ = graph.get_inputs(enlarged, "RESIZE_BILINEAR")
    features, coarse = take_layers(small)
    graph.outputs = [features if output == mask else output for output in graph.outputs]
    return MaskHead(coarse, [*fine, last])


@kernel
def _apply_layer(
    planes: Floats, width: int, filters: Floats, filter_biases: Floats, mixing: Floats, mixing_biases: Floats
) -> Floats:
    """Return new planes (channel, pixel). Rows run into each other, so the outermost pixels mean nothing."""
    channels, pixels = planes.shape
    result, filtered = np.empty((len(mixing), pixels), np.float32), np.empty((channels, _RUN), np.float32)
    is_residual = len(mixing) == channels
    floor, ceiling = (np.float32(0), _CEILING) if is_residual else (np.float32(-1e30), np.float32(1e30))
    for new in range(len(mixing)):
        for i in range(width + 1):
            result[new, i] = result[new, pixels - 1 - i] = planes[new, i] if is_residual else -_SUREST
    for start in range(width + 1, pixels - width - 1, _RUN):
        count = min(_RUN, pixels - width - 1 - start)
        for channel in range(channels):
            plane, into, bias = planes[channel], filtered[channel], filter_biases[channel]
            above, row, below = plane[start - width - 1 :], plane[start - 1 :], plane[start + width - 1 :]
            a, b, c, d, e, f, g, h, k = filters[channel]
            for i in range(count):
                total = bias + a * above[i] + b * above[i + 1] + c * above[i + 2] + d * row[i] + e * row[i + 1]
                total += f * row[i + 2] + g * below[i] + h * below[i + 1] + k * below[i + 2]
                into[i] = min(max(total, floor), ceiling)
        for new in range(len(mixing)):
            into, own, bias = result[new, start:], planes[new, start:], mixing_biases[new]
            for i in range(count):
                into[i] = bias + own[i] * np.float32(is_residual)
            for channel in range(channels):
                weight, part = mixing[new, channel], filtered[channel]
                for i in range(count):
                    into[i] += weight * part[i]
            for i in range(count):
                into[i] = min(max(into[i], floor), ceiling)
    return result
