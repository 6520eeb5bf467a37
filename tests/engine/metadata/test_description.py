import pytest

from signseek_engine.lexicon.database import Lexicon
from signseek_engine.lexicon.queries.entries import read_entry
from signseek_engine.metadata.description import Aspect
from signseek_engine.search.service import SearchService
from signseek_resources import BUILT_IN_LEXICON_PATH
from tests.support.gui_helpers import make_attempt_from_track
from tests.support.signs import make_track_from_points


@pytest.mark.slow
@pytest.mark.parametrize(
    ("gloss", "hands", "location", "handshape"),
    [
        ("father", "One hand", "Head or face", "Spread fingers"),
        ("sorry", "One hand", "Neck or torso", "Fist"),
        ("school", "Two hands", "Other hand or arm", "Flat hand"),
        ("where", "One hand", "In the air", "Index finger"),
    ],
)
def test_estimated_description_matches_only_correct_filter(gloss, hands, location, handshape):
    lexicon = Lexicon(BUILT_IN_LEXICON_PATH)
    search_service = SearchService(lexicon)
    form = read_entry(lexicon, search_service.search_by_text(gloss).hits[0].entry_id).forms[0]
    description = search_service.look_up_attempts(
        [make_attempt_from_track(make_track_from_points(form.sketch.points))]
    )[0].description
    expected_values = {Aspect.HANDS: hands, Aspect.LOCATION: location, Aspect.HANDSHAPE: handshape}
    assert description.matches_filter(expected_values)
    assert not description.matches_filter(expected_values | {Aspect.HANDSHAPE: "Little finger out"})
