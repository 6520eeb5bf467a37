"""Clustering of examples into forms, and grouping of forms that are the same sign."""

from collections.abc import Sequence

import numpy as np

from signseek_engine.util.arrays import BoolArray, FloatArray

# Mean cosine similarity between examples. Two examples of one sign are usually near 0.75.
MIN_SAME_FORM_SIMILARITY = 0.5
# Cosine similarity between two glosses' forms. At 0.85 and below, minimal pairs are common.
MIN_SAME_SIGN_SIMILARITY = 0.9


def cluster_into_forms(
    embeddings: FloatArray,
    min_similarity: float = MIN_SAME_FORM_SIMILARITY,
    *,
    fixed_groups: Sequence[list[int]] = (),
) -> list[list[int]]:
    """Cluster one gloss's examples by average linkage, and return each group's row indices.

    Args:
        embeddings: Shape (example_count, embedding_size).
        fixed_groups: Groups that may gain rows, but are never split or joined to each other.
            They are returned first, in order. The other groups follow, the largest first.
    """
    fixed_count = len(fixed_groups)
    free_indices = sorted(set(range(len(embeddings))).difference(*fixed_groups))
    groups = [*map(list, fixed_groups), *([index] for index in free_indices)]
    while len(groups) > max(fixed_count, 1):
        # A fixed group's mean excludes added rows, so it cannot drift towards another sign.
        references = [*fixed_groups, *groups[fixed_count:]]
        means = np.stack([embeddings[group].mean(axis=0) for group in references])
        similarities = np.triu(means @ means.T + 1, k=1) - 1
        similarities[:fixed_count, :fixed_count] = -np.inf
        target_index, source_index = divmod(int(similarities.argmax()), len(groups))
        if similarities[target_index, source_index] < min_similarity:
            break
        groups[target_index] += groups.pop(source_index)
    return groups[:fixed_count] + sorted(groups[fixed_count:], key=len, reverse=True)


def group_same_signs(ranked_embeddings: FloatArray, groupable_mask: BoolArray) -> list[list[int]]:
    """Assign each embedding to the first group whose first member is the same sign.

    Args:
        ranked_embeddings: Unit vectors, shape (count, embedding_size), in rank order.
        groupable_mask: Shape (count,). A row that is false forms a group by itself.

    Returns:
        The row indices of each group.
    """
    is_same_sign = (
        (ranked_embeddings @ ranked_embeddings.T >= MIN_SAME_SIGN_SIMILARITY)
        & groupable_mask
        & groupable_mask[:, None]
    )
    groups: dict[int, list[int]] = {}
    for index, row in enumerate(is_same_sign.tolist()):
        representative = next((other for other in groups if row[other]), index)
        groups.setdefault(representative, []).append(index)
    return list(groups.values())


def find_matching_form_index(embedding: FloatArray, form_embeddings: FloatArray) -> int | None:
    """Return the index of the form that a new example belongs to, or None if none is similar.

    Args:
        embedding: The example's embedding, shape (embedding_size,).
        form_embeddings: The mean embeddings of one entry, shape (form_count, embedding_size).
    """
    similarities = form_embeddings @ embedding
    return (
        int(similarities.argmax())
        if len(form_embeddings) and similarities.max() >= MIN_SAME_FORM_SIMILARITY
        else None
    )
