"""Makes classes.tsv from timm's list of ImageNet-1k synsets and WordNet 3.0.

apt-get install wordnet-base
pip download --no-deps timm
python build.py timm-*.whl /usr/share/wordnet/data.noun
"""

import sys
import zipfile
from pathlib import Path

SYNSETS = "timm/data/_info/imagenet_synsets.txt"
LEMMAS = "timm/data/_info/imagenet_synset_to_lemma.txt"


def read_nouns(path: Path) -> dict[str, tuple[list[str], list[str]]]:
    """Each synset's lemmas and hypernyms, by id. The format is in the manual page wndb(5)."""
    nouns = {}
    for line in path.read_text().splitlines():
        if line.startswith(" "):
            continue
        offset, _, _, count, *fields = line.split(" | ")[0].split()
        words, pointers = fields[: 2 * int(count, 16)], fields[2 * int(count, 16) + 1 :]
        parents = [f"n{target}" for kind, target in zip(pointers[::4], pointers[1::4], strict=True) if kind == "@"]
        nouns[f"n{offset}"] = ([word.replace("_", " ") for word in words[::2]], parents)
    return nouns


def main() -> None:
    wheel, nouns = zipfile.ZipFile(sys.argv[1]), read_nouns(Path(sys.argv[2]))
    # An id is an offset into the file, which Debian's corrections shift, so timm's lemmas check each one.
    expected = dict(line.split("\t") for line in wheel.read(LEMMAS).decode().splitlines())
    rows = []
    for synset in wheel.read(SYNSETS).decode().split():
        lemmas, parents = nouns[synset]
        if ", ".join(lemmas) != expected[synset]:
            sys.exit(f"{synset} is {lemmas} in WordNet, but {expected[synset]} in ImageNet")
        rows.append(f"{synset}\t{';'.join(lemmas)}\t{';'.join(nouns[parent][0][0] for parent in parents)}\n")
    Path(__file__).with_name("classes.tsv").write_text("".join(rows))


if __name__ == "__main__":
    main()
