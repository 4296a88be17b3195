import json
import pickle
import re

import pandas as pd
import pyarrow as pa
import pytest
import tagwright
from conftest import CAT, PHOTOS, assert_same, command
from PIL import Image

TAGS = {"astronaut": "People|Eileen;space", "cat": "Pets|Chelsea", "coffee": "break", "rocket": "launch;space"}


@pytest.fixture(scope="module")
def manifest(tmp_path_factory):
    """Six crops of each example photo."""
    folder, rows = tmp_path_factory.mktemp("source"), []
    for photo in PHOTOS:
        image = Image.open(photo)
        for number in range(6):
            left, top = (number % 3) * image.width // 5, (number // 3) * image.height // 3
            path = folder / f"{photo.stem}{number}.jpg"
            image.crop((left, top, left + image.width * 3 // 5, top + image.height * 2 // 3)).save(path)
            rows.append({"path": str(path), "tags": TAGS[photo.stem], "time": f"2024-0{number + 1}-01 12:00:00"})
    pd.DataFrame(rows).to_csv(folder / "tags.csv", index=False)
    return folder / "tags.csv"


@pytest.fixture(scope="module")
def model(manifest):
    return tagwright.train(manifest)


def test_a_table_trains_the_model_that_the_command_line_does(manifest, model, tmp_path):
    command("train", manifest, "--output", tmp_path / "expected")
    frame = pd.read_csv(manifest, parse_dates=["time"])
    with_lists = frame.assign(tags=frame.tags.str.split(";"), user=None, latitude=float("nan"), longitude=pd.NA)
    row_a_tag = with_lists.explode("tags")
    with_lists.to_csv(tmp_path / "lists.csv", index=False)
    frames = (frame, with_lists, row_a_tag, tmp_path / "lists.csv", pd.read_csv(tmp_path / "lists.csv"))
    for source in (*frames, pa.table(frame), frame.to_dict("list"), frame.to_dict("records"), frame.itertuples()):
        tagwright.train(source).save(tmp_path / "found")
        assert (tmp_path / "found").read_bytes() == (tmp_path / "expected").read_bytes()
    assert_same(tagwright.Tagger(model).tag(CAT), *command("tag", CAT, "--model", tmp_path / "expected"))


def test_a_pickled_tagger_holds_its_model(model, tmp_path):
    model.save(tmp_path / "model")
    tagger = tagwright.Tagger(tmp_path / "model")
    (tmp_path / "model").unlink()
    copy = pickle.loads(pickle.dumps(tagger))
    assert copy.tag(CAT) == tagger.tag(CAT)
    assert copy.tag(CAT)[0].hierarchy == ["Pets", "Chelsea"]
    # A rerun on Ray knows its tagger by these bytes.
    assert pickle.dumps(copy) == pickle.dumps(tagger)


def test_a_table_has_its_users_under_another_name_and_says_what_is_passed_over(caplog):
    def trained(**columns):
        return pickle.dumps(tagwright.train({"path": PHOTOS[:2], "tags": ["Bella", "Rex"], **columns}))

    users = ["ann", "bob"]
    assert trained(user_id=users, views=[1, 2]) == trained(user=users) != trained()
    assert "passed over: `views`" in caplog.text


def test_a_model_is_updated(model):
    updated = tagwright.train([(CAT, ["a; b", "c, d"])], update=model)
    assert dict(updated.tags) == {**dict(model.tags), "a; b": 1, "c, d": 1}


def test_settings_reach_the_method_and_bad_photos_the_log(manifest, caplog):
    pairs = [*pd.read_csv(manifest)[["path", "tags"]].itertuples(index=False), ("missing.jpg", "space")]
    model = tagwright.train(pairs, "cooccurrence", settings={"rule": "vote", "promotion": (1, 2.5, 3)}, block="People")
    assert "missing.jpg" in caplog.text
    assert (model.method, dict(model.tags)["space"]) == ("cooccurrence", 12)
    assert [tag.tag for tag in tagwright.related("space", model)] == ["launch"]


@pytest.mark.parametrize("options", [{}, {"method": "cooccurrence", "seed": 3, "top": 1}])
def test_the_figures_are_those_of_the_command_line(manifest, options):
    flags = [f"--{name}={value}" for name, value in options.items()]
    assert [tagwright.evaluate(pd.read_csv(manifest), **options)] == command("evaluate", manifest, *flags)


def test_a_model_shows_its_settings(manifest):
    settings = {"rule": "vote", "promotion": None, "candidates": 7.0}
    assert settings.items() <= tagwright.train(manifest, "cooccurrence", settings=settings).settings.items()


def test_the_predictions_are_those_of_the_command_line(manifest, tmp_path):
    [figures] = command("evaluate", manifest, "--method=cooccurrence", "--predictions", tmp_path / "expected")
    expected = [json.loads(line) for line in (tmp_path / "expected").read_text().splitlines()]
    assert expected
    assert tagwright.evaluate(manifest, method="cooccurrence", predictions=True) == figures | {"predictions": expected}


@pytest.mark.parametrize(
    ("options", "words"),
    [({"test_share": 0.3}, "need a method"), ({"model": "gist-fisher"}, "method="), ({"seed": -1}, "seed must")],
)
def test_an_option_that_cannot_apply_is_refused(options, words):
    with pytest.raises(ValueError, match=words):
        tagwright.evaluate([(CAT, "cat")], **options)


def test_photos_that_are_not_files_are_refused(tmp_path, monkeypatch):
    for source in ([(Image.open(CAT), "cat")], [(CAT.read_bytes(), "cat")], [Image.open(CAT)], [str(CAT)]):
        with pytest.raises(TypeError, match="file"):
            tagwright.train(source)
    monkeypatch.chdir(tmp_path)
    with pytest.raises(FileNotFoundError, match=re.escape(f"working folder {tmp_path.resolve()}")):
        tagwright.train([("cat.jpg", "cat")])


def test_a_model_is_scored_with_a_warning_on_its_own_photos(manifest, model, caplog):
    assert tagwright.evaluate(manifest, model)["photos_in_training"] == 24
    assert "too good" in caplog.text


@pytest.mark.parametrize(
    ("source", "options", "words"),
    [
        ({"name": [CAT], "tags": ["cat"]}, {}, "no column `path`"),
        ({"path": [CAT], "tags": ["cat"], "owner": ["ann"], "author": ["bob"]}, {}, "the column `user`"),
        ([], {}, "no photo in it has a tag"),
        ([(None, "cat")], {}, "no path"),
        ([(CAT, "dog, cat")], {}, "between tags"),
        ([(CAT, "dog\ncat")], {}, "between tags"),
        ([(CAT, "cat")], {"seed": -1}, "seed must"),
        ([(CAT, "cat")], {"seed": 1, "update": "my.model"}, "update keeps"),
        ([{"path": CAT, "tags": "cat", "time": "yesterday"}], {}, "as its time"),
        ([(CAT, "cat")], {"method": "best"}, "gist-fisher"),
        ([(CAT, "cat")], {"settings": {"depth": 3}}, "no setting `depth`"),
        ([(CAT, "cat")], {"words": "words.txt"}, "no use for"),
        ([(CAT, "cat")], {"labels": "user"}, "MIRFLICKR"),
    ],
)
def test_a_bad_table_or_option_is_refused(source, options, words):
    with pytest.raises(ValueError, match=words):
        tagwright.train(source, **options)
