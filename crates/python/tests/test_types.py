"""The types that a user's checker infers."""

import subprocess
import sys

PROGRAM = """
from typing import assert_type
from tagwright import Description, Suggestion, Tagger

tagger, paths = Tagger(), ["a.jpg"]
assert_type(tagger.tag("a.jpg"), list[Suggestion])
assert_type(tagger.tag(paths), list[list[Suggestion]])
assert_type(tagger.tag(paths, return_exceptions=True), list[list[Suggestion] | Exception])
assert_type(tagger.describe(paths, top=3, given="cat"), list[Description])
assert_type(tagger.describe(paths, return_exceptions=True), list[Description | Exception])
"""


def test_a_result_holds_exceptions_only_if_they_are_asked_for(tmp_path):
    subprocess.run([sys.executable, "-m", "mypy", "--strict", "-c", PROGRAM], cwd=tmp_path, check=True)
