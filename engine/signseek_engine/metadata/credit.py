"""The attribution of an example: signer, source and licence."""

from dataclasses import dataclass


def redact_source(source: str) -> str:
    """Return `source` for an export. An ELAN import sets it to a file name, which is private."""
    return "" if source.lower().endswith(".eaf") and "://" not in source else source


@dataclass(frozen=True)
class Credit:
    signer: str = ""
    source: str = ""
    licence: str = ""

    @property
    def display_text(self) -> str:
        signer = f"Signed by {self.signer}" if self.signer else "Signer not named"
        return " · ".join(part for part in (signer, self.source, self.licence) if part)
