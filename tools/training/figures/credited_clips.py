"""The PopSign and CATS videos. Their terms allow a figure from a single clip, with credit."""

from collections.abc import Iterable

_PUBLISHER = "Center for Accessible Technology in Sign, Georgia Tech"
_TITLES_BY_CORPUS = {"popsign": "PopSign", "cats-archive": "The ASL Dictionary"}


def is_credited(clip_id: str) -> bool:
    return clip_id.partition("/")[0] in _TITLES_BY_CORPUS


def format_credit(clip_ids: Iterable[str]) -> str:
    """Return the attribution of a figure fitted to `clip_ids`, or "" if it needs none."""
    corpora = {clip_id.partition("/")[0] for clip_id in clip_ids}
    titles = [title for corpus, title in _TITLES_BY_CORPUS.items() if corpus in corpora]
    return f"{' and '.join(titles)} ({_PUBLISHER})" if titles else ""
