"""Display headings for the built-in entries whose gloss would mislead a learner.

The gloss itself is unchanged, because imports, word lists and evaluations match it.
"""

# By entry key and original gloss, so that a renamed entry shows the user's gloss.
_HEADINGS = {
    ("wlasl:a", "a"): "A (letter)",
    ("wlasl:i", "i"): "I (letter)",
    ("wlasl:me", "me"): "I / me",
    ("wlasl:he", "he"): "he / she / it",
    ("wlasl:she", "she"): "she / he / it",
    ("wlasl:his", "his"): "his / her / its",
    ("wlasl:herself", "herself"): "himself / herself / itself",
}


def get_heading(entry_key: str, gloss: str) -> str:
    return _HEADINGS.get((entry_key, gloss), gloss)
