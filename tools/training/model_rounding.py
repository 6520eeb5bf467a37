"""Rounding of the built-in models to fewer distinct values, so that lexicon.db compresses well."""

import numpy as np

from signseek_engine.matching import pahmm
from signseek_engine.matching.form_model import FormModels

EMBEDDING_STEP = 2**-8  # changes a cosine similarity by about 0.001
STEPS_PER_STANDARD_DEVIATION = 4  # at least, for the HMM states' means
MEI_STEP = 17  # 16 levels, including 0 and 255


def round_model(model: FormModels) -> FormModels:
    records = model.records.copy()
    steps = {"embedding": EMBEDDING_STEP, "figure_mei": MEI_STEP, "hand_meis": MEI_STEP} | {
        field_name: 2 ** np.floor(np.log2(np.asarray(deviations) / STEPS_PER_STANDARD_DEVIATION))
        for field_name, deviations in [
            ("trajectory_means", pahmm.TRAJECTORY_STANDARD_DEVIATIONS),
            ("learned_means", pahmm.LEARNED_STANDARD_DEVIATION),
        ]
    }
    for field_name, step in steps.items():
        # Adding 0.0 replaces -0.0, which has other bytes.
        records[field_name] = (records[field_name].astype(np.float32) / step).round() * step + 0.0
    if not model.example_counts[0]:
        records["figure_mei"] = 0  # only Compare shows it, and Compare needs an example
    return FormModels(records)
