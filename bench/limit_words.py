"""The limits of vocabularies, training, the catalogue and Python. For `limits.py`."""

import os
from collections.abc import Iterator

from limit_inputs import MIB, levels, noise, numbered
from limit_lab import SCAN, Lab, Outcome, Preparation, Trial, command, counting, edit, first, put, python

SMALL_GIST = "--method gist-fisher --set gist.side=32 --set pca.dimensions=4 --set mixture.components=2"
PICTURES = tuple(put(f"p/{number}.png", noise(number)) for number in range(12))


def manifest(*tags: list[str]) -> tuple[Preparation, ...]:
    """`m.csv`, with a picture for each list of tags."""
    rows = "".join(f"p/{number}.png,{';'.join(own)}\n" for number, own in enumerate(tags))
    return (*PICTURES, put("m.csv", "path,tags\n" + rows))


PAIRS = manifest(*[["cat", "pet"], ["sea", "sand"]] * 6)


def tagging() -> Iterator[Trial]:
    def vocabulary(what: str, limit: str, tried: str, cause: str, text: str, length: int = 0) -> Trial:
        attempt = command("tag p --vocabulary v.txt")
        return Trial(what, limit, tried, f"Exit 2: {cause}", attempt, (put("v.txt", text, length),))

    yield vocabulary("A vocabulary", "16 MiB", "A byte more", "it is larger than 16 Mi?B", "cat\n", 16 * MIB + 1)
    yield vocabulary(
        "", "100,000 tags and synonyms", "100,001", "more than 100,?000 tags", "\n".join(numbered(100_001))
    )
    yield vocabulary("A tag in it", "2,000 bytes", "2,001", "line 1 has more .*2,?000 bytes", "a" * 2001)
    yield vocabulary("", "32 levels", "33", "line 1 has more .*32 levels", levels(33))

    for what, limit, tried, cause, tags in [
        ("`--given`, and the tags of `related`", "1,000 tags", "1,001", "1000 tags", ",".join(numbered(1001))),
        ("One of those", "2,000 bytes", "2,001", "2000 bytes", "a" * 2001),
        ("", "32 levels", "33", "32 levels", levels(33)),
    ]:
        yield Trial(what, limit, tried, f"Exit 2: you gave .*{cause}", command(f"tag p --given {tags}"))

    def two_long_texts(lab: Lab) -> Outcome:
        one, other = (lab.run(f"embed --format jsonl --text '{'a ' * 63}{word}'") for word in ["cat", "rocket"])
        vectors = {outcome.text.partition('"embedding"')[2].partition("]")[0] for outcome in [one, other]}
        other.text += "the same vector" if len(vectors) == 1 and all(vectors) else "other vectors"
        return other

    text = "What the encoder reads of a text"
    yield Trial(text, "63 tokens", "Two that differ in the 64th", "Exit 0: the same vector", two_long_texts)
    yield Trial("`--threads`", "1,024", "1,025", r"Exit 2: 1025 is not in \S+", command("tag p --threads 1025"))


def training() -> Iterator[Trial]:
    def refused(what: str, limit: str, tried: str, cause: str, options: str, *before: Preparation) -> Trial:
        return Trial(what, limit, tried, f"Exit 2: {cause}", command(f"train m.csv --output model {options}"), before)

    pairs, words = "--method cooccurrence", "--method inception-word2vec --words w"
    large, titled = put("m.csv", "path,tags\n", 256 * MIB + 1), put("m.csv", "Title\n" * 21 + "path,tags\np/a.jpg,cat")
    yield refused("A manifest", "256 MiB", "A byte more", "it is larger than 256 Mi?B", pairs, large)
    wide = put("m.csv", "path,tags\n" + "," * (4 * MIB + 1))
    yield refused("", "4 MiB a line", "A byte more", "line 2 is longer than 4 MiB", pairs, wide)
    yield refused("", "20 rows above its header", "21", "it has no header in its first 21 rows", pairs, titled)
    yield refused("Tags of one photo", "1,000", "1,001", "more than 1,?000 tags", pairs, *manifest(numbered(1001)))
    yield refused(
        "One of them", "2,000 bytes", "2,001", "more than .*2,?000 bytes", pairs, *manifest(["a" * 2001, "b"])
    )
    yield refused("", "32 levels", "33", "more than .*32 levels", pairs, *manifest([levels(33), "b"]))

    def vectors(what: str, limit: str, tried: str, cause: str, content: str, length: int = 0) -> Trial:
        return refused(what, limit, tried, cause, words, *PAIRS, put("w", content, length))

    too_many = "the limit is 2147483648 numbers in all, and 10000 dimensions"
    yield vectors(
        "A corpus", "1 GiB", "A byte more", "the corpus is longer than 1 GiB", "cat pet\n" * 1000, 1024 * MIB + 1
    )
    yield vectors("Word vectors", "2³¹ numbers", "One more", too_many, f"{2**31 + 1} 1\ncat 1\n")
    yield vectors("", "10,000 dimensions", "10,001", too_many, "1 10001\ncat" + " 1" * 10_001)
    word, line = "1 1\n\1" + "a" * 65_536 + " 1234", "1 1\n" + "a" * (MIB - 1) + " 1\n"
    yield vectors("", "64 KiB a word, in binary", "A byte more", "the word of entry 1 is longer than 64 KiB", word)
    yield vectors("", "1 MiB a line, in text", "A byte more", "the line of entry 1 is longer than 1024 KiB", line)

    ranges = {
        "gist-fisher": {"gist.side": 512, "gist.scales": 8, "gist.orientations": 16, "gist.blocks": 8},
        "inception-word2vec": {"words.dimensions": 10_000, "words.window": 100, "words.negatives": 100},
    }
    for method, settings in ranges.items():
        for name, most in settings.items():
            options = f"--method {method} --set {name}={most + 1}"
            yield refused(
                f"`{name}`", f"{most:,}", f"{most + 1:,}", f"`\\w+` must be from .* {most:,}", options, *PAIRS
            )

    few = r"12 photos are too few[^.\n]*"
    for what, limit, options in [
        ("Photos for `gist-fisher`", "More than `pca.dimensions`", "pca.dimensions=12"),
        ("", "At least `mixture.components`", "mixture.components=13"),
    ]:
        yield refused(what, limit, "One too few", few, f"{SMALL_GIST} --set {options}", *PAIRS)
    train = command(f"train m.csv --output model {SMALL_GIST}")
    rare = manifest(["once"], *[["cat"], ["sea"]] * 5)
    yield Trial("", "2 for each tag", "1", "Exit 0: a tag needs 2 photos.*once", train, rare)
    many = manifest(*[numbered(667, 667 * part) for part in range(3)] * 4)
    learned = counting(f"train m.csv --output model {SMALL_GIST} --format csv", "Learned,yes", "are learned")
    yield Trial("Tags of `gist-fisher`", "2,000 (`tags.most`)", "2,001", "Exit 0: ^2,000 are learned", learned, many)
    trained = first(f"train m.csv --output model {SMALL_GIST}")
    evaluate = command("evaluate m.csv --model model")
    scored = "Exit 0: their 2,?000 commonest tags"
    yield Trial("Tags that count for mAP", "2,000", "2,001", scored, evaluate, (*many, trained))

    def cut(lab: Lab) -> None:
        os.truncate(lab.folder / "model", (lab.folder / "model").stat().st_size - 1)

    for what, limit, tried, cause, change in [
        ("A model file", "This version's format", "The next", "a newer Tagwright made it", edit("model", 16)),
        ("", "Whole", "A byte less", "it is cut off", cut),
        ("", "", "A byte changed", "it is damaged", edit("model", 40)),
    ]:
        use = command("related cat --model model")
        yield Trial(what, limit, tried, f"Exit 2: {cause}", use, (*PAIRS, trained, change))


def catalogue() -> Iterator[Trial]:
    def refused(what: str, limit: str, tried: str, cause: str, line: str, *before: Preparation) -> Trial:
        return Trial(what, limit, tried, f"Exit 2: {cause}", command(line), (SCAN, *before))

    long, table = "more than 2,?000 bytes or 32 levels", "path,tag,status\np/a.jpg,{},accepted\n"
    yield refused("A tag", "2,000 bytes", "2,001", long, f"accept p/a.jpg {'a' * 2001}")
    yield refused("", "32 levels", "33", long, f"accept p/a.jpg {levels(33)}")
    yield refused("", "", "33, imported", long, "import d.csv", put("d.csv", table.format(levels(33))))
    large = put("d.csv", table.format("cat"), 256 * MIB + 1)
    yield refused("A file to import", "256 MiB", "A byte more", "it is larger than 256 Mi?B", "import d.csv", large)
    yield refused("A query", "500 characters", "501", "a query needs .*500 .*", f"search {'a' * 501}")
    # The last byte of SQLite's `user_version`.
    newer = edit("catalog", 63)
    yield refused("The format", "This version's", "The next", "a newer Tagwright made the catalogue", "status", newer)

    def while_locked(lab: Lab) -> Outcome:
        with lab.locked_catalogue():
            return lab.run("status")

    locked = "Exit 2: another process keeps the catalogue locked"
    yield Trial("Waiting for another's change", "60 s", "A lock that stays", locked, while_locked, (SCAN,), waits=60)


def package() -> Iterator[Trial]:
    def refused(what: str, limit: str, tried: str, cause: str, code: str, *before: Preparation) -> Trial:
        return Trial(what, limit, tried, f"Exit 1: ValueError: .*{cause}", python(code), before)

    tags = "[str(number) for number in range({})]".format
    wide = "tagwright.embed(numpy.zeros((1, 250_001), 'uint8'))"
    yield refused("A side of an array", "250,000 pixels", "250,001", "limit is 250000", wide)
    many = f"tagwright.Tagger(vocabulary={tags(100_001)})"
    yield refused("A vocabulary as a list", "100,000 tags", "100,001", "100,?000 tags", many)
    table = f"tagwright.train([('p/a.jpg', {tags(1001)})], method='cooccurrence')"
    yield refused("Tags of one photo in a table", "1,000", "1,001", "1,?000 tags", table)
    yield refused("Given tags", "1,000", "1,001", "1,?000 tags", f"tagwright.related({tags(1001)})")
    yield refused("A query", "500 characters", "501", "500 .*", "tagwright.Catalog().search('a' * 501)", SCAN)
    yield refused("`threads`", "1,024", "1,025", "1,?024", "tagwright.embed(['p/a.jpg'], threads=1025)")
