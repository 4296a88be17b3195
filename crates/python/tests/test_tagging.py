import io
import pickle
import shutil

import numpy as np
import pytest
import tagwright
from conftest import CARDS, CAT, PHOTOS, assert_same, command
from PIL import Image


@pytest.mark.parametrize("form", [str, lambda path: path, lambda path: bytearray(path.read_bytes())])
def test_paths_and_bytes_get_the_tags_of_the_command_line(tagger, form):
    printed = command("tag", *PHOTOS)
    assert_same(tagger.tag(form(PHOTOS[0])), printed[0])
    for suggestions, expected in zip(tagger.tag(map(form, PHOTOS)), printed, strict=True):
        assert_same(suggestions, expected)


def test_the_options_are_those_of_the_command_line(tagger, tmp_path):
    blocked = "|".join(tagger.tag(CAT, top=4, min_confidence=0, given="cat")[0].hierarchy)
    (tmp_path / "block").write_text(blocked)
    options = ["--top", 4, "--min-confidence", 0, "--given", "cat", "--explain", "--block", tmp_path / "block"]
    [printed] = command("tag", CAT, *options)
    found = tagger.tag(CAT, top=4, min_confidence=0, given="cat", block=[blocked], explain=True)
    assert_same(found, printed)
    assert [tag.reasons for tag in found] == [tag["reasons"] for tag in printed["tags"]]


def test_images_and_arrays_get_the_tags_of_their_pixels(tagger):
    image, file = Image.open(CAT), io.BytesIO()
    image.save(file, "PNG")
    expected, array = tagger.tag(file.getvalue()), np.asarray(image)
    assert "cat" in [tag.tag for tag in expected]
    assert tagger.tag([image, array, np.asfortranarray(array), np.asarray(image.convert("RGBA"))]) == 4 * [expected]
    assert tagger.tag(np.stack([array, array])) == 2 * [expected]
    assert tagger.tag(np.array([str(CAT)])) == [tagger.tag(CAT)]
    assert tagger.tag(np.asarray(image.convert("L"))) == tagger.tag(image.convert("L"))
    assert tagger.tag([]) == []


@pytest.mark.parametrize(
    "name",
    "turned.png turned.tif turned-6.jpg wide-gamut.png transparent.png grey-transparent.png palette.png "
    "interlaced.gif cmyk.jpg".split(),
)
def test_an_image_is_seen_as_its_file_is(name):
    of_file, of_image = tagwright.embed([CARDS / name, Image.open(CARDS / name)], "exact")
    assert of_file @ of_image > 0.995


def test_deep_and_transparent_pixels_keep_their_look():
    grey = np.asarray(Image.open(CAT).convert("L"))
    for deep in (grey.astype(np.uint16) * 257, grey.astype(np.int32) * 257, grey.astype(np.float32) / 255):
        assert tagwright.embed(Image.fromarray(deep)) @ tagwright.embed(grey) > 0.995
    for mode in ("I", "I;16", "F"):
        assert tagwright.embed(Image.fromarray(grey).convert(mode)) @ tagwright.embed(grey) > 0.995
    card = CARDS / "transparent.png"
    assert tagwright.embed(np.asarray(Image.open(card).convert("RGBA"))) @ tagwright.embed(card) > 0.995


def test_vectors_are_those_of_the_command_line(tagger):
    expected = np.array([photo["embedding"] for photo in command("embed", *PHOTOS)], np.float32)
    assert np.array_equal(tagwright.embed(PHOTOS), expected)
    assert np.array_equal(tagwright.embed(PHOTOS[0].read_bytes()), expected[0])
    assert tagwright.embed([]).shape == (0, 768)
    assert PHOTOS[np.argmax(expected @ tagwright.embed_text("eine Katze"))] == CAT
    assert tagwright.embed_text(["eine Katze"]).shape == (1, 768)

    of_path, of_bytes = tagger.describe([CAT, CAT.read_bytes()])
    assert (of_path.id, of_path.tags) == (of_bytes.id, tagger.tag(CAT))
    assert of_path.embedding @ expected[PHOTOS.index(CAT)] > 0.9999


def test_related_tags_are_those_of_the_command_line():
    assert_same(tagwright.related("beach", top=3), *command("related", "beach", "--top", 3))


def test_a_pickled_tagger_needs_no_vocabulary_file(tmp_path):
    file = tmp_path / "words.txt"
    file.write_text("Tiere\n\tKatze\n\t\t{Mieze}\nRakete\n")
    tagger = tagwright.Tagger(vocabulary=file, speed="fast")
    [printed] = command("tag", CAT, "--vocabulary", file, "--speed", "fast", "--min-confidence", 0)
    stored = pickle.dumps(tagger)
    file.unlink()
    assert_same(pickle.loads(stored).tag(CAT, min_confidence=0), printed)


def test_a_list_of_tags_is_taken_as_it_is():
    found = tagwright.Tagger(vocabulary=["#cat", "Space|Rakete", "#CAT", " "]).tag(CAT, min_confidence=0)
    assert [tag.hierarchy for tag in found] == [["#cat"], ["Space", "Rakete"]]


def test_a_bad_photo_fails_a_batch_unless_exceptions_are_returned(tagger, tmp_path):
    batch = [CAT, tmp_path / "missing.jpg", b"words", CAT]
    with pytest.raises(FileNotFoundError, match="missing.jpg"):
        tagger.tag(batch)
    first, missing, words, last = tagger.tag(batch, return_exceptions=True)
    assert first == last == tagger.tag(CAT)
    assert isinstance(missing, FileNotFoundError)
    assert isinstance(words, ValueError) and "photo 2: not a photo" in str(words)


@pytest.mark.parametrize(
    ("call", "exception", "words"),
    [
        (lambda tagger: tagger.tag(None), TypeError, "not NoneType"),
        (lambda tagger: tagger.tag([CAT, [CAT]]), TypeError, "not list"),
        (lambda tagger: tagger.tag(io.BytesIO(b"a")), TypeError, "BytesIO"),
        (lambda tagger: tagger.tag(b""), ValueError, "empty"),
        (lambda tagger: tagger.tag(CAT.parent), ValueError, "not a regular file"),
        (lambda tagger: tagger.tag(np.zeros((9, 9, 3))), TypeError, "uint8"),
        (lambda tagger: tagger.tag(np.zeros((3, 9, 9), np.uint8)), ValueError, r"\(3, 9, 9\)"),
        (lambda tagger: tagger.tag(np.zeros((0, 9, 3), np.uint8)), ValueError, "size"),
        (lambda tagger: tagger.tag(CAT, top=-1), ValueError, "top"),
        (lambda tagger: tagger.tag(CAT, min_confidence=float("nan")), ValueError, "from 0 to 1"),
        (lambda tagger: tagger.tag(CAT, given=1001 * ["cat"]), ValueError, "more than 1000 tags"),
        (lambda _: tagwright.related("a" * 2001), ValueError, "more than 2000 bytes"),
        (lambda tagger: tagger.tag(CAT, threads=0), ValueError, "threads"),
        (lambda _: tagwright.Tagger(speed="quick"), ValueError, "exact, balanced, fast"),
        (lambda _: tagwright.Model("my.model"), TypeError, "Model.load"),
        (lambda _: tagwright.Tagger(model=CAT), ValueError, "not a Tagwright model"),
        (lambda _: tagwright.Tagger(model="missing"), FileNotFoundError, "missing"),
        (lambda _: tagwright.Tagger(vocabulary="missing"), FileNotFoundError, "missing"),
        (lambda _: tagwright.Tagger(vocabulary=[]), ValueError, "no tags"),
        (lambda _: tagwright.related([]), ValueError, "at least one tag"),
    ],
)
def test_bad_input_is_an_ordinary_exception(tagger, call, exception, words):
    with pytest.raises(exception, match=words):
        call(tagger)


def test_a_catalogue_is_searched_as_on_the_command_line(tmp_path):
    shutil.copytree(CAT.parent, tmp_path / "photos")
    file = tmp_path / "catalog.db"
    with pytest.raises(FileNotFoundError):
        tagwright.Catalog(file)
    assert not file.exists()
    command("scan", tmp_path / "photos", "--catalog", file)
    catalog = tagwright.Catalog(file)
    for hits, query in [(catalog.search("cat", top=3), ["cat"]), (catalog.search(like=CAT, top=3), ["--like", CAT])]:
        printed = command("search", *query, "--top", 3, "--catalog", file)
        assert [(hit.path, pytest.approx(hit.score)) for hit in hits] == [(h["path"], h["score"]) for h in printed]
    assert catalog.search("cat")[0].path.endswith("cat.jpg")
    assert catalog.search("cat", tags="Chelsea") == catalog.search("cat", date="1850") == []
    with pytest.raises(ValueError, match="not a period"):
        catalog.search("cat", date="lately")
