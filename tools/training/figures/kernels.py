"""Compiled loops for dynamic programming and collision tests."""

import numpy as np
from numba import njit

from signseek_engine.util.arrays import FloatArray, IntArray


@njit(cache=True)
def decode_cheapest_path(costs: FloatArray, transition_costs: FloatArray) -> IntArray:
    """Return the state index (frame_count,) of the cheapest path, by the Viterbi algorithm.

    Args:
        costs: Shape (frame_count, state_count).
        transition_costs: Shape (state_count, state_count), indexed by next and previous state.
    """
    frame_count, state_count = costs.shape
    totals = costs.copy()
    sources = np.zeros((frame_count, state_count), np.int64)
    for frame in range(1, frame_count):
        for state in range(state_count):
            best = np.inf
            for source in range(state_count):
                total = totals[frame - 1, source] + transition_costs[state, source]
                if total < best:
                    best, sources[frame, state] = total, source
            totals[frame, state] += best
    path = np.zeros(frame_count, np.int64)
    path[-1] = totals[-1].argmin()
    for frame in range(frame_count - 1, 0, -1):
        path[frame - 1] = sources[frame, path[frame]]
    return path


@njit(cache=True, fastmath=True)
def measure_squared_distances(
    first: FloatArray, second: FloatArray, offsets: FloatArray
) -> FloatArray:
    """Return (frame_count, offset_count): the least squared distance between two point sets.

    Args:
        first: Shape (frame_count, point_count, 3). Each of `offsets` is added to it in turn.
        second: Shape (frame_count, 3, other_point_count).
        offsets: Shape (offset_count, 3).
    """
    distances = np.empty((len(first), len(offsets)))
    for frame in range(len(first)):
        xs, ys, zs = second[frame, 0], second[frame, 1], second[frame, 2]
        for index in range(len(offsets)):
            best = 1e9
            for point in range(first.shape[1]):
                x = first[frame, point, 0] + offsets[index, 0]
                y = first[frame, point, 1] + offsets[index, 1]
                z = first[frame, point, 2] + offsets[index, 2]
                for other in range(len(xs)):
                    distance = (x - xs[other]) ** 2 + (y - ys[other]) ** 2 + (z - zs[other]) ** 2
                    best = min(best, distance)
            distances[frame, index] = best
    return distances
