"""The MEI, PaHMM and embedding matchers and their score fusion. They operate only on arrays.

To add a matcher:

1. Write its scoring function in a module here, as `mei` does. If it needs a new feature, compute
   that in `features.sign`, and store it in `form_model` under a new `MODEL_VERSION`.
2. Add its scores to `fusion.MatchEvidence` and its cues, and fill them in `detailed_scorer`. The
   training command fits their weights.
3. Name it in `matcher_ids.Matcher`, and return its scores from `Searcher._score_forms` in `search`.
"""
