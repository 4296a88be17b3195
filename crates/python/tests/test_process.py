"""How the package behaves in a process: threads, forks, signals and the command."""

import itertools
import multiprocessing
import os
import pty
import signal
import subprocess
import sys
import threading
import uuid

import psutil
import pytest
import tagwright
from conftest import CAT, SCRIPTS, command


def test_other_threads_run_while_a_photo_is_tagged(tagger):
    may_run, has_run, cat = threading.Event(), threading.Event(), CAT.read_bytes()

    def photos():
        may_run.set()
        yield from itertools.takewhile(lambda _: not has_run.is_set(), itertools.repeat(cat, 200))

    other = threading.Thread(target=lambda: may_run.wait() and has_run.set())
    usual = sys.getswitchinterval()
    # So long that the other thread gets the GIL only if it is let go.
    sys.setswitchinterval(1000)
    try:
        other.start()
        assert len(tagger.tag(photos(), threads=1)) < 200
    finally:
        sys.setswitchinterval(usual)


def test_a_generator_is_read_only_a_little_past_a_failure(tagger):
    photos = itertools.chain([b"words"], itertools.repeat(CAT))
    with pytest.raises(ValueError, match="photo 0"):
        tagger.tag(photos)


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_tagger_works_after_a_fork(tagger):
    expected = tagger.tag(CAT)
    child = multiprocessing.get_context("fork").Process(target=lambda: sys.exit(tagger.tag(CAT) != expected))
    child.daemon = True
    child.start()
    child.join(120)
    assert child.exitcode == 0


def test_the_text_tower_is_read_once_for_all_searches_and_texts(tmp_path):
    command("scan", CAT.parent, "--catalog", tmp_path / "catalog.db")
    catalog = tagwright.Catalog(tmp_path / "catalog.db")
    # Each text is new, so that no cache has its vector.
    catalog.search(uuid.uuid4().hex)
    for encode in (catalog.search, tagwright.embed_text):
        before = psutil.Process().io_counters().read_chars
        encode(uuid.uuid4().hex)
        # The tokenizer has 4 MB, and the tower's layers 340.
        assert 4e6 < psutil.Process().io_counters().read_chars - before < 30e6


def interrupted(arguments, **options):
    """Presses Ctrl-C when the first line is printed, and gives the exit status and what else was."""
    usual = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)  # noqa: E731
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, text=True, preexec_fn=usual, **options) as process:
        try:
            assert process.stdout.readline()
            process.send_signal(signal.SIGINT)
            return process.wait(120), process.stdout.read()
        finally:
            process.kill()


@pytest.mark.parametrize(
    "endless",
    [
        "tagger.tag(itertools.chain(map(lambda _: print('busy', flush=True) or cat, [0]), itertools.repeat(cat)))",
        "tagwright.train([('missing.jpg', 'a'), (cat, 'a;b')], 'inception-word2vec', settings=slow)",
    ],
)
def test_ctrl_c_ends_the_work_and_leaves_the_tagger_usable(endless):
    script = f"""
import itertools, logging, os, sys, time, tagwright
logging.getLogger('tagwright').addHandler(logging.StreamHandler(sys.stdout))
cat, tagger = {str(CAT)!r}, tagwright.Tagger()
slow = {{'words.epochs': 10**9, 'words.min_count': 1, 'words.subsampling': 0}}
try:
    {endless}
except KeyboardInterrupt:
    while len(os.listdir('/proc/self/task')) > 1:
        time.sleep(0.05)
    print(len(tagger.tag(cat, top=2)), 'tags')
"""
    status, printed = interrupted([sys.executable, "-c", script], env={**os.environ, "OPENBLAS_NUM_THREADS": "1"})
    assert (status, printed.splitlines()[-1]) == (0, "2 tags")


def test_ctrl_c_ends_the_command():
    assert interrupted([SCRIPTS / "tagwright", "tag", *2000 * [CAT.name]], cwd=CAT.parent)[0] == -signal.SIGINT


def test_the_command_has_its_exit_statuses():
    for arguments, status in [([CAT], 0), ([CAT, "missing.jpg"], 1), ([], 2)]:
        assert subprocess.run([sys.executable, "-m", "tagwright", "tag", *arguments]).returncode == status


@pytest.mark.parametrize(("variables", "has_colour"), [({}, True), ({"NO_COLOR": "1"}, False)])
@pytest.mark.parametrize("arguments", [["--help"], ["related", "cat"]])
def test_a_terminal_gets_colour_unless_no_color_is_set(arguments, variables, has_colour):
    environment = {name: value for name, value in os.environ.items() if "COLOR" not in name}
    screen, terminal = pty.openpty()
    environment |= {"TERM": "xterm", **variables}
    subprocess.run([SCRIPTS / "tagwright", *arguments], stdout=terminal, env=environment, check=True, timeout=120)
    assert (b"\x1b[" in os.read(screen, 4096)) == has_colour


def test_numpy_is_the_only_package_that_is_needed():
    script = f"""
import sys
sys.modules.update(dict.fromkeys(['PIL', 'pandas', 'pyarrow', 'ray']))
import tagwright
assert tagwright.Tagger().tag({str(CAT)!r})
import tagwright.ray
"""
    assert (
        "pip install 'tagwright[ray]'"
        in subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stderr
    )
