"""The filter of forms by their number of hands."""

import numpy as np

from signseek_engine.features.sign import SignFeatures
from signseek_engine.matching.form_index import FormIndex
from signseek_engine.matching.matcher_ids import HandCountFilter
from signseek_engine.util.arrays import BoolArray

# Each form votes for its hand count with the weight exp(VOTE_SCALE * cosine similarity). Both
# values were chosen on asl5200-tracks; `tools.benchmarks.hand_filter` measures them.
VOTE_SCALE = 20
MIN_AGREEING_FRACTION = 0.8


def compute_allowed_mask(
    index: FormIndex, hand_count_filter: HandCountFilter, sign: SignFeatures | None
) -> BoolArray:
    """Return whether each form passes the filter, shape (form_count,).

    A base hand is often too low to count, and a resting hand too high. So `AUTO` excludes nothing
    unless the forms that resemble `sign` confirm the number of hands that was seen.
    """
    if hand_count_filter in (HandCountFilter.ONE, HandCountFilter.TWO):
        return index.two_handed if hand_count_filter is HandCountFilter.TWO else ~index.two_handed
    if hand_count_filter is HandCountFilter.AUTO and sign:
        agreeing_mask: BoolArray = np.equal(index.two_handed, sign.two_handed)
        votes = np.exp(VOTE_SCALE * (index.embeddings @ sign.embedding))
        if np.average(agreeing_mask, weights=votes) >= MIN_AGREEING_FRACTION:
            return agreeing_mask
    return np.ones(len(index.two_handed), bool)
