"""Phrase recognition: segments a clip, then ranks the lexicon for each segment."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from signseek_engine.clips.clip import SearchQuery
from signseek_engine.features.network import SignNetwork
from signseek_engine.features.segmentation import find_sign_span
from signseek_engine.features.sign import SignFeatures
from signseek_engine.matching.matcher_ids import HandCountFilter, Matcher
from signseek_engine.phrases.candidates import FrameRange, find_candidate_segments
from signseek_engine.phrases.clip_features import PhraseClip
from signseek_engine.phrases.rescoring import RescoringWeights
from signseek_engine.search.searcher import EntryMatch, Searcher
from signseek_engine.spelling.spelled_words import SpelledWord
from signseek_engine.util.progress import NULL_TOKEN, CancellationToken

UNKNOWN_GLOSS = "?"


@dataclass(frozen=True)
class RecognisedSegment:
    """One sign of a phrase. If `is_known` is false, no entry fits and `matches` are unreliable.

    `assigned_gloss` is a label that replaces the first match, such as a user's correction.
    `spelled_word` is set if the segment is fingerspelled.
    """

    sign: SignFeatures
    is_known: bool
    matches: list[EntryMatch]
    assigned_gloss: str | None = None
    spelled_word: SpelledWord | None = None

    @property
    def gloss(self) -> str:
        if self.spelled_word:
            return self.assigned_gloss or self.spelled_word.gloss
        return self.assigned_gloss or (self.matches[0].gloss if self.is_known else UNKNOWN_GLOSS)

    @property
    def start_seconds(self) -> float:
        return self.sign.start_seconds

    @property
    def end_seconds(self) -> float:
        return self.sign.end_seconds


@dataclass(frozen=True)
class PhraseRecogniser:
    """A recogniser for use on the thread that owns `network`.

    `match_count`, `matcher` and `hands` affect only the ranking, not the segmentation.
    """

    searcher: Searcher
    network: SignNetwork
    match_count: int = 5
    matcher: Matcher = Matcher.FUSION
    hands: HandCountFilter = HandCountFilter.ANY
    rescoring_weights: RescoringWeights = field(default_factory=RescoringWeights.load)

    def recognise_signs(
        self, phrase_clip: PhraseClip, cancellation_token: CancellationToken = NULL_TOKEN
    ) -> list[RecognisedSegment]:
        """Return at least one segment, in time order. Raise `NoSignError` if nobody signs."""
        candidates = find_candidate_segments(
            phrase_clip, self.searcher.catalogue.phrase_index, self.network, cancellation_token
        )
        if selected_segments := self.rescoring_weights.select_segments(candidates):
            return [
                self._rank_segment(phrase_clip, frame_range, is_known=is_known)
                for frame_range, is_known in selected_segments
            ]
        span = find_sign_span(phrase_clip.poses)
        span_range = span.start, span.stop
        # A clip that is trimmed to one sign lacks the transitions that the segment scores expect.
        is_trimmed = span_range == (0, len(phrase_clip))
        is_known = is_trimmed and self.rescoring_weights.is_range_known(candidates, span_range)
        return [self._rank_segment(phrase_clip, span_range, is_known=is_known)]

    def recognise_time_range(
        self, phrase_clip: PhraseClip, start_seconds: float, end_seconds: float
    ) -> RecognisedSegment:
        """Recognise a user-selected time range as exactly one known sign."""
        first_frame = min(phrase_clip.get_frame_index(start_seconds), len(phrase_clip) - 2)
        last_frame = max(phrase_clip.get_frame_index(end_seconds), first_frame + 1)
        return self._rank_segment(phrase_clip, (first_frame, last_frame + 1), is_known=True)

    def _rank_segment(
        self, phrase_clip: PhraseClip, frame_range: FrameRange, *, is_known: bool
    ) -> RecognisedSegment:
        sign = phrase_clip.extract_sign(*frame_range, self.network)
        ranking = self.searcher.rank_entries(SearchQuery(sign), self.matcher, self.hands)
        return RecognisedSegment(sign, is_known, ranking.get_top_matches(self.match_count))


def has_multiple_signs(segments: Sequence[RecognisedSegment]) -> bool:
    """Return whether there is more than one distinct known entry or spelled word."""
    entry_ids = {segment.matches[0].entry_id for segment in segments if segment.is_known}
    return len(entry_ids) + sum(segment.spelled_word is not None for segment in segments) > 1
