"""Times `tagwright inspect` beside `exiftool -json`, each as one process over all the files.

    cargo build --release -p tagwright
    taskset -c 0 python bench/inspect_speed.py FOLDER [--copies 100]

With --copies, each file is linked that many times into a temporary folder, so that start-up no
longer counts. Times are medians of alternating runs, read from the page cache.
"""

import argparse
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

TAGWRIGHT = Path(__file__).parent.parent / "target/release/tagwright"


def seconds(command: list[str]) -> float:
    start = time.perf_counter()
    subprocess.run(command, check=True, capture_output=True)
    return time.perf_counter() - start


def compare(tagwright: Path, files: list[str], repeats: int) -> None:
    commands = {
        "tagwright inspect": [str(tagwright), "inspect", "--format", "jsonl", *files],
        "exiftool -json": ["exiftool", "-json", *files],
    }
    # The first round only fills the page cache.
    rounds = [list(map(seconds, commands.values())) for _ in range(1 + repeats)][1:]
    ours, theirs = medians = [statistics.median(times) for times in zip(*rounds, strict=True)]
    for name, median in zip(commands, medians, strict=True):
        print(f"{name:18} {1000 * median:9.1f} ms for {len(files)} files")
    print(f"{theirs / ours:.0f} times as fast")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--copies", type=int, default=1)
    parser.add_argument("--repeats", type=int, default=11)
    parser.add_argument("--tagwright", type=Path, default=TAGWRIGHT)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for photo in arguments.folder.iterdir():
            for copy in range(arguments.copies):
                Path(scratch, f"{copy}-{photo.name}").symlink_to(photo.resolve())
        files = sorted(map(str, Path(scratch).iterdir()))
        compare(arguments.tagwright, files, arguments.repeats)


if __name__ == "__main__":
    main()
