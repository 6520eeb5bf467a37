"""English inflections, contractions, and British and American spellings.

Words are lower-case. The functions propose candidates, which the caller looks up in a lexicon.
"""

import re
from collections.abc import Mapping, Sequence
from functools import cache

# Other languages share some words with English, and English glosses include names and codes.
_MIN_ENGLISH_WORD_FRACTION = 0.6

_ENDINGS = r"(?=(?:e|es|ed|er|ers|ing|ation|ations)$)"
# Each pair is a pattern and its replacement. Requiring an earlier syllable excludes four and tour.
_SPELLING_RULES = [
    (re.compile(pattern), replacement)
    for pattern, replacement in [
        (r"([aeiou][^aeiou]+i?)our", r"\1or"),
        (r"([aeiou][^aeiou]+i?)or", r"\1our"),
        (rf"([aeiou].*[iy])s{_ENDINGS}", r"\1z"),
        (rf"([aeiou].*[iy])z{_ENDINGS}", r"\1s"),
        (r"(..[tb])re$", r"\1er"),
        (r"(..[tb])er$", r"\1re"),
        (r"(...en)ce$", r"\1se"),
        (r"(...en)se$", r"\1ce"),
        (r"(...og)ue$", r"\1"),
        (r"([aeiou][^aeiou]+[aeiou]l)l(?=(?:ed|er|or|ing|ous)?$)", r"\1"),
        (r"[ao]e(?=[^aeiou][aeiouhr]|a$)", "e"),
    ]
]
_IRREGULAR_SPELLINGS = [
    *(("aeroplane", "airplane"), ("aluminium", "aluminum"), ("cheque", "check")),
    *(("cosy", "cozy"), ("doughnut", "donut"), ("enrol", "enroll"), ("fulfil", "fulfill")),
    *(("grey", "gray"), ("jewellery", "jewelry"), ("kerb", "curb"), ("maths", "math")),
    *(("mould", "mold"), ("moustache", "mustache"), ("mum", "mom"), ("omelette", "omelet")),
    *(("plough", "plow"), ("practise", "practice"), ("programme", "program")),
    *(("pyjamas", "pajamas"), ("sceptical", "skeptical"), ("skilful", "skillful")),
    *(("tyre", "tire"), ("yoghurt", "yogurt")),
]
_OTHER_SPELLINGS = dict(_IRREGULAR_SPELLINGS) | {
    american: british for british, american in _IRREGULAR_SPELLINGS
}

# The dictionary gives "do" for "dont", which has the opposite meaning.
_NEGATIVE_LEMMAS = {"dont": "dont", "doesnt": "dont", "didnt": "dont", "cannot": "cant"}
_NEGATIVE_PATTERN = re.compile(
    r"(do|does|did|is|are|was|were|has|have|had|could|would|should|must|ca|wo)n'?t"
)
_NEGATED_VERBS = {"ca": "can", "wo": "will"}
_CLITIC_WORDS = {"m": "am", "re": "are", "ve": "have", "ll": "will", "d": "would", "s": ""}
_PRONOUN_CONTRACTION_PATTERN = re.compile(r"(i|you|he|she|it|we|they|who)'(ll|d|re|s)")


def is_english(words: Sequence[str]) -> bool:
    known_count = sum(word in _load_lemmas() for word in words)
    return known_count >= _MIN_ENGLISH_WORD_FRACTION * len(words)


def list_word_variants(word: str) -> list[str]:
    """Return the other spellings of `word`, then its lemma in each spelling."""
    spellings = [word, *_list_other_spellings(word)]
    lemmas = [
        _NEGATIVE_LEMMAS.get(spelling) or _load_lemmas().get(spelling, spelling).lower()
        for spelling in spellings
    ]
    variants = [*spellings, *lemmas]
    variants += [spelling for lemma in lemmas for spelling in _list_other_spellings(lemma)]
    return [variant for variant in dict.fromkeys(variants[1:]) if variant != word and variant[1:]]


def expand_contraction(word: str) -> list[str]:
    """Return the words of a contraction, or else an empty list. A final 's is dropped."""
    if match := _NEGATIVE_PATTERN.fullmatch(word):
        return [_NEGATED_VERBS.get(match[1], match[1]), "not"]
    stem, _, clitic = word.rpartition("'")
    if stem and clitic in _CLITIC_WORDS:
        return [stem, *_CLITIC_WORDS[clitic].split()]
    return []


def needs_apostrophe(word: str) -> bool:
    """Return whether `word` may be another word without its apostrophe, as we'll and I'd are."""
    return bool(_PRONOUN_CONTRACTION_PATTERN.fullmatch(word))


def _list_other_spellings(word: str) -> list[str]:
    if word in _OTHER_SPELLINGS:
        return [_OTHER_SPELLINGS[word]]
    spellings = (pattern.sub(replacement, word) for pattern, replacement in _SPELLING_RULES)
    return [spelling for spelling in spellings if spelling != word]


@cache
def _load_lemmas() -> Mapping[str, str]:
    """Return the lemma of each English word. Unlike `lemmatize`, this never guesses one."""
    from simplemma.strategies import StreamDictionaryFactory  # slow to import

    return StreamDictionaryFactory().get_dictionary("en")
