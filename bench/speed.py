"""Times `tagwright tag` as a whole process, from files to tags, beside the peers in the same run.

    cargo build --release
    python bench/speed.py FOLDER [FOLDER...]

A folder's JPEGs are repeated up to --count. Tagwright keeps nothing of a photo, so every copy is
decoded and encoded. TAGWRIGHT_ISA=avx2 holds it to AVX2.
"""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

BENCH = Path(__file__).parent
TAGWRIGHT = BENCH.parent / "target/release/tagwright"


def tag(path: Path, speed: str, count: int) -> tuple[float, float]:
    """The seconds and the peak megabytes of one process."""
    began = time.perf_counter()
    with tempfile.TemporaryFile() as results:
        process = subprocess.Popen([TAGWRIGHT, "tag", "--format", "jsonl", "--speed", speed, path], stdout=results)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - began
        results.seek(0)
        if status != 0 or sum("tags" in json.loads(line) for line in results) != count:
            sys.exit(f"not every photo in {path} was tagged")
    return seconds, usage.ru_maxrss * 1024 / 1e6


def compare(folder: Path, count: int, speeds: list[str], peers: Path) -> None:
    files = sorted(folder.rglob("*.[jJ][pP]*[gG]"))
    answer = subprocess.run([sys.executable, peers, folder], check=True, stdout=subprocess.PIPE).stdout
    rates = json.loads(answer.splitlines()[-1])
    print(f"{folder}\n  peers, photos a second: {rates}")
    with tempfile.TemporaryDirectory() as copies:
        for index in range(count):
            shutil.copy(files[index % len(files)], Path(copies, f"{index}.jpg"))
        for speed in speeds:
            # The first run may fetch and quantise the weights.
            alone = statistics.median(tag(files[0], speed, 1)[0] for _ in range(5))
            seconds, megabytes = tag(Path(copies), speed, count)
            rate = count / seconds
            print(
                f"  {speed:8} {rate:5.1f} a second: {rate / max(rates['stock'], rates['tuned']):.2f} x the fastest on"
                f" this model, {rate / rates['small']:.2f} x small; {megabytes:.0f} MB; one photo alone {alone:.2f} s"
            )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--count", type=int, default=400)
    parser.add_argument("--speeds", nargs="+", default=["balanced", "fast"])
    parser.add_argument("--peers", type=Path, default=BENCH / "peers.py", help="a script that answers like peers.py")
    arguments = parser.parse_args()
    for folder in arguments.folders:
        compare(folder, arguments.count, arguments.speeds, arguments.peers)


if __name__ == "__main__":
    main()
