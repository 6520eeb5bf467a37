"""Generation of ELAN files."""

from pympi.Elan import Eaf


def write_annotated_elan_file(directory, tiers, origin=None):
    document = Eaf()
    document.add_linked_file("file:///C:/my%20talk.mp4", "./my%20talk.mp4", "video/mp4", origin)
    for name, annotations in tiers.items():
        document.add_tier(name, part="Ann")
        for annotation in annotations:
            document.add_annotation(name, *annotation)
    document.to_file(str(directory / "talk.eaf"))
    (directory / "my talk.mp4").touch()
    return directory / "talk.eaf"
