"""The `tagwright-ray` command."""

import argparse
import sys
from typing import get_args

from .. import Speed, Tagger
from . import tag_photos


def main() -> int:
    """Gives 0 if every photo was tagged, 1 if some failed, and 2 if the job did not finish."""
    parser = argparse.ArgumentParser(
        prog="tagwright-ray",
        description="Tag photos on a Ray cluster, into Parquet. A rerun does what is new or changed.",
    )
    add = parser.add_argument
    add("source", help="a folder of photos, or Parquet with a path column")
    add("output", help="the folder for the Parquet files")
    add("--address", help="the cluster [default: RAY_ADDRESS, or a private one on this machine]")
    add("--workers", type=int, metavar="N", help="actors, of one core each [default: the cluster's cores]")
    add("--model", metavar="FILE", help="suggest with this trained model")
    add("--vocabulary", metavar="FILE", help="suggest only these tags")
    add("--fill", action="store_true", help="add built-in tags to the model's or the vocabulary's")
    add("--speed", choices=get_args(Speed), default="balanced")
    add("--top", type=int, metavar="N", help="the most tags a photo")
    add("--min-confidence", type=float, metavar="P", help="the least probability that a tag fits")
    add("--retry-failed", action="store_true", help="also redo the photos whose row has an error")
    add("--save-every", type=float, default=30.0, metavar="SECONDS", help="how often rows are saved [default: 30]")
    options = vars(parser.parse_args())
    try:
        tagger = Tagger(**{name: options.pop(name) for name in ("model", "vocabulary", "speed", "fill")})
        summary = tag_photos(tagger=tagger, **options)
    except KeyboardInterrupt:
        print("Stopped. Run it again to do the rest", file=sys.stderr)
        return 130
    except Exception as error:
        # Ray's own errors too, since a traceback would end with the status that means "some failed".
        print(f"error: {error}", file=sys.stderr)
        return 2
    print(f"{summary.tagged:,} tagged, {summary.failed:,} failed, {summary.skipped:,} done before", file=sys.stderr)
    return 1 if summary.failed else 0


if __name__ == "__main__":
    sys.exit(main())
