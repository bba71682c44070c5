"""Cluster unit vectors by average linkage, and assign others to the clusters."""

from collections.abc import Callable, Sequence

import numpy as np

from baobian.themes.opinions import Indices
from baobian.themes.space import NONE, Vectors

CHUNK = 8192  # vectors that are unpacked at a time


def average_linkage(vectors: Vectors, threshold: float) -> list[Indices]:
    """Join clusters for as long as the mean cosine between two reaches the threshold. The largest comes first.

    This is the nearest-neighbour chain (Müllner 2011), whose time and memory grow by the square of the vectors.
    """
    similarity = vectors @ vectors.T
    np.fill_diagonal(similarity, -np.inf)
    members = {index: [index] for index in range(len(vectors))}
    closed = np.zeros(len(vectors), np.float32)  # minus infinity for a cluster that is finished, or part of another
    chain, finished = list[int](), list[list[int]]()
    while members:
        chain = chain or [next(iter(members))]
        last = chain[-1]
        row = similarity[last] + closed
        nearest = int(row.argmax())
        if len(chain) > 1 and (row[chain[-2]] >= row[nearest] or nearest in chain):
            kept, chain = chain[-2], chain[:-2]
            share = len(members[last]) / (len(members[last]) + len(members[kept]))
            similarity[kept] = similarity[:, kept] = share * similarity[last] + (1 - share) * similarity[kept]
            members[kept] += members.pop(last)
        elif row[nearest] < threshold:
            finished.append(members.pop(chain.pop()))
        else:
            chain.append(nearest)
            continue
        closed[last] = -np.inf
    return [np.sort(cluster) for cluster in sorted(finished, key=len, reverse=True)]


def means(vectors: Callable[[Indices], Vectors], clusters: Sequence[Indices]) -> Vectors:
    """A vector's product with a cluster's mean is its mean cosine with the members."""
    return np.array([vectors(cluster).sum(axis=0) / max(1, len(cluster)) for cluster in clusters], np.float32)


def nearest(vectors: Callable[[Indices], Vectors], indices: Indices, centres: Vectors, threshold: float) -> Indices:
    """For each index, the centre that is nearest to its vector, or `NONE` if none reaches the threshold."""
    found = np.full(len(indices), NONE, np.int32)
    for first in range(0, len(indices) if len(centres) else 0, CHUNK):
        similarity = vectors(indices[first : first + CHUNK]) @ centres.T
        found[first : first + CHUNK] = np.where(similarity.max(axis=1) >= threshold, similarity.argmax(axis=1), NONE)
    return found


def representatives(vectors: Vectors, most: int) -> list[int]:
    """A few vectors that between them are near all, the most central first: greedy facility location."""
    similarity, covered, chosen = vectors @ vectors.T, np.zeros(len(vectors), np.float32), list[int]()
    while len(chosen) < most and (gains := (similarity - covered).clip(min=0).sum(axis=1)).max(initial=0) > 0.01:
        chosen.append(int(gains.argmax()))
        covered = np.maximum(covered, similarity[chosen[-1]])
    return chosen
