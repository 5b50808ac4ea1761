"""Tells a recipe's training rows from new ones, since only they may get cross-fitted target means.

Spark prepares both through the same call. A frame is judged as a whole: a new row may equal a training row by chance,
and must still get what `tamis apply` gives.
"""

from __future__ import annotations

import base64
import json
import weakref
from dataclasses import asdict, dataclass

from pyspark.sql import Column, DataFrame, functions

from tamis._findings import warn_of_data
from tamis._spark_frames import by_position

_SAMPLE = 4096  # The rows with the least hashes, which are the same rows in any frame that has them.
_FEWEST_SAMPLED = 10
_MOST_REPEATED = 0.05  # Where more of the rows have an equal, meeting some again proves nothing.

# Knowing the frame itself saves a job, and also serves one that gives other rows each time that it is computed.
_fitted_frames: weakref.WeakValueDictionary[str, DataFrame] = weakref.WeakValueDictionary()


def _hashes(frame: DataFrame, columns: list[str]) -> DataFrame:
    rows = by_position(frame, [frame.columns.index(name) for name in columns])
    return rows.select(functions.xxhash64(*rows.columns).alias("hash"))


def _checksum() -> Column:
    """It does not depend on the order of the rows."""
    total = functions.sum(functions.col("hash").cast("decimal(38, 0)"))
    return functions.concat_ws(":", functions.count("hash").cast("string"), total.cast("string"))


@dataclass(frozen=True)
class TrainingRows:
    """How to recognise them, and what they get."""

    columns: list[str]  # Those that decide a row's fold, and the target.
    needs_row_keys: bool
    checksum: str
    sample: list[int]  # Sorted hashes. It is empty unless nearly all the rows differ.
    cross_fit: bytes  # The folds and their means, for the core.

    @classmethod
    def of(cls, frame: DataFrame, columns: list[str], cross_fit: bytes, *, needs_row_keys: bool) -> TrainingRows:
        hashes = _hashes(frame, columns)
        checksum = str(hashes.select(_checksum()).collect()[0][0])
        least = [] if needs_row_keys else [int(row[0]) for row in hashes.sort("hash").limit(_SAMPLE).collect()]
        _fitted_frames[checksum] = frame
        sample = least if len(set(least)) >= (1 - _MOST_REPEATED) * len(least) else []
        return cls(columns, needs_row_keys, checksum, sample, cross_fit)

    def to_text(self) -> str:
        return json.dumps(asdict(self) | {"cross_fit": base64.b64encode(self.cross_fit).decode()})

    @classmethod
    def from_text(cls, text: str) -> TrainingRows:
        saved = json.loads(text)
        return cls(**saved | {"cross_fit": base64.b64decode(saved["cross_fit"])})

    def are_in(self, frame: DataFrame) -> bool:
        """Whether the frame has the training rows, or a part of them, and no others. It may run a job."""
        if _fitted_frames.get(self.checksum) is frame:
            return True
        if frame.isStreaming or not set(self.columns) <= set(frame.columns):
            return False
        hashes = functions.col("hash")
        is_sampled = hashes <= self.sample[-1] if self.sample else functions.lit(False)
        # One text reaches Spark far sooner than thousands of literals.
        sample = functions.split(functions.lit(",".join(map(str, self.sample or [0]))), ",").cast("array<long>")
        is_known = functions.array_contains(sample, hashes)
        counts = functions.count_if(is_sampled), functions.count_if(is_sampled & is_known)
        checksum, sampled, known = _hashes(frame, self.columns).select(_checksum(), *counts).collect()[0]
        if checksum == self.checksum or known == sampled >= _FEWEST_SAMPLED:
            return True
        if known >= max(_FEWEST_SAMPLED, 3 * _MOST_REPEATED * sampled):
            warn_of_data(
                [
                    "this frame mixes training rows with new ones, so all are prepared as new rows. To train a model "
                    "on the training rows, transform them by themselves, which cross-fits their target means"
                ]
            )
        return False
