"""Ray starts only inside `isolated.sh`. Where that cannot be set up, these tests fail."""

import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import filelock
import psutil
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import tagwright
from conftest import CAT, PHOTOS, SCRIPTS, command
from tagwright.ray._output import SCHEMA, Output

ISOLATED = Path(__file__).with_name("isolated.sh")
COUNT = 200
SIDECAR = """<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
<rdf:Description xmlns:dc="http://purl.org/dc/elements/1.1/">
<dc:subject><rdf:Bag><rdf:li>cat</rdf:li></rdf:Bag></dc:subject></rdf:Description></rdf:RDF></x:xmpmeta>"""


def start(*arguments):
    line = [ISOLATED, SCRIPTS / "tagwright-ray", *arguments, "--workers", "2", "--save-every", "0"]
    return subprocess.Popen(line, stderr=subprocess.PIPE, text=True)


def finish(job):
    """Its exit status and last line."""
    try:
        said = job.communicate(timeout=600)[1]
    finally:
        job.kill()
    print(said)
    return job.returncode, said.splitlines()[-1]


def wait_for_more_rows(job, output):
    before, deadline = len(list(output.glob("*.parquet"))), time.monotonic() + 600
    while len(list(output.glob("*.parquet"))) == before:
        assert job.poll() is None and time.monotonic() < deadline, finish(job)
        time.sleep(0.02)


def test_every_photo_has_one_row_though_the_job_and_then_its_workers_are_killed(tmp_path):
    photos, output = tmp_path / "photos", tmp_path / "tags"
    photos.mkdir()
    originals = {str(photos / f"{number}.jpg"): PHOTOS[number % 4] for number in range(COUNT)}
    for copy, original in originals.items():
        shutil.copy(original, copy)
    shutil.copy(CAT, photos / os.fsdecode(b"caf\xe9.jpg"))
    originals[f"{photos}/caf\\xe9.jpg"] = CAT
    (photos / "bad.jpg").write_text("words")
    # This also fetches the weights, which the job cannot.
    printed = dict(zip(PHOTOS, command("tag", *PHOTOS), strict=True))

    job = start(photos, output)
    wait_for_more_rows(job, output)
    family = psutil.Process(job.pid).children(recursive=True)
    job.kill()
    job.communicate()
    psutil.wait_procs(family, timeout=60)
    done = len(pq.read_table(output))
    assert 0 < done < COUNT / 2

    job = start(photos, output)
    wait_for_more_rows(job, output)
    family = psutil.Process(job.pid).children(recursive=True)
    # All that are up, so that work is surely lost and only a restart can finish the job.
    workers = [child for child in family if "MapWorker" in "".join(child.as_dict(["cmdline"])["cmdline"] or [])]
    for worker in workers:
        worker.kill()
    assert workers and len(pq.read_table(output)) < COUNT
    assert finish(job) == (1, f"{COUNT + 1 - done} tagged, 1 failed, {done} done before")

    rows = pq.read_table(output).to_pylist()
    assert sorted(row["path"] for row in rows) == sorted([*originals, str(photos / "bad.jpg")])
    vectors = dict(zip(PHOTOS, tagwright.embed(PHOTOS), strict=True))
    for row in rows:
        if (original := originals.get(row["path"])) is None:
            assert "not a photo" in row["error"] and row["tags"] is None
            continue
        expected = [{**tag, "confidence": pytest.approx(tag["confidence"])} for tag in printed[original]["tags"]]
        assert (row["tags"], row["error"]) == (expected, None)
        assert vectors[original] @ row["embedding"] > 0.9999
    assert len({row["id"] for row in rows}) == len(PHOTOS) + 1

    assert finish(start(photos, output)) == (0, f"0 tagged, 0 failed, {COUNT + 2} done before")
    status, said = finish(start(photos, output, "--top", "1"))
    assert status == 2 and "other options" in said


def test_the_function_takes_a_list_and_a_rerun_does_what_has_changed_or_failed(tmp_path):
    names = ["same.jpg", "replaced.jpg", "keyworded.jpg", "unmounted.jpg"]
    for name in names:
        shutil.copy(CAT, tmp_path / name)
    listed = [*names, "late.jpg", "never.jpg", str(tmp_path / "same.jpg")]
    pq.write_table(pa.table({"path": listed}), tmp_path / "list.parquet")
    script = f"""
import os, pathlib, shutil, ray
from tagwright.ray import Summary, tag_photos
ray.init(num_cpus=1, include_dashboard=False)
assert tag_photos("list.parquet", "tags") == Summary(tagged=4, failed=2, skipped=0)
shutil.copy({str(CAT.with_name("rocket.jpg"))!r}, "replaced.jpg")
pathlib.Path("keyworded.jpg.xmp").write_text({SIDECAR!r})
os.remove("unmounted.jpg")
shutil.copy({str(CAT)!r}, "late.jpg")
assert tag_photos("list.parquet", "tags") == Summary(tagged=3, failed=0, skipped=3)
assert tag_photos("list.parquet", "tags") == Summary(tagged=0, failed=0, skipped=6)
assert tag_photos("list.parquet", "tags", retry_failed=True) == Summary(tagged=0, failed=1, skipped=5)
assert ray.is_initialized()
"""
    subprocess.run([ISOLATED, sys.executable, "-c", script], cwd=tmp_path, check=True, timeout=600)
    rows = pq.read_table(tmp_path / "tags").to_pylist()
    found = {Path(row["path"]).name: [tag["tag"] for tag in row["tags"] or []] for row in rows}
    assert len(rows) == len(found) == 6
    for name in ["same.jpg", "replaced.jpg", "keyworded.jpg", "late.jpg"]:
        assert found[name] == [tag.tag for tag in tagwright.Tagger().tag(tmp_path / name)]
    assert found["unmounted.jpg"] == found["same.jpg"] and found["never.jpg"] == []
    assert "cat" in found["same.jpg"] and "cat" not in found["replaced.jpg"] + found["keyworded.jpg"]


def test_only_outdated_rows_of_listed_photos_are_removed(tmp_path):
    def table(stamps, **more):
        return pa.Table.from_pylist([{"path": path, "stamp": stamp, **more} for path, stamp in stamps.items()], SCHEMA)

    with Output(tmp_path, "recipe") as output:
        for rows in [table({"a": 1, "b": 1}), table({"c": None}), table({"d": 1, "unlisted": 1}, error="bad")]:
            output.add(rows)
            output.save()
        photos = table({"new": 1, "d": 1, "c": 1, "b": 2, "a": None})
        assert output.make_way_for(photos, retry_failed=False)["path"].to_pylist() == ["new", "c", "b"]
        assert output.make_way_for(photos, retry_failed=True)["path"].to_pylist() == ["new", "d", "c", "b"]
    assert sorted(pq.read_table(tmp_path)["path"].to_pylist()) == ["a", "unlisted"]
    assert len(list(tmp_path.glob("*.parquet"))) == 2


def test_a_job_that_cannot_be_done_is_refused(tmp_path):
    pq.write_table(pa.table({"file": ["a.jpg"]}), tmp_path / "list.parquet")
    (tmp_path / "empty").mkdir()
    cases = [
        (tmp_path / "missing", tmp_path / "tags", "No such file"),
        (tmp_path / "list.parquet", tmp_path / "tags", "a column named path"),
        (tmp_path / "empty", tmp_path / "tags", "neither a folder of photos"),
        (CAT.parent, tmp_path, "is not Tagwright's"),
        (CAT.parent, tmp_path / "busy", "another job"),
    ]
    with filelock.FileLock(tmp_path / "busy/.lock"):
        for source, output, words in cases:
            status, said = finish(start(source, output))
            assert status == 2 and words in said
