"""Arrow batches as rows of bytes. Spark converts a table to Arrow cell by cell, and hands bytes over far sooner."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import pyarrow as pa

# The last row of a partition has no chunk, and a note that was made while the others were packed.
PACKED = "chunk binary, is_last boolean, note binary"
_SCHEMA = pa.schema({"chunk": pa.binary(), "is_last": pa.bool_(), "note": pa.binary()})
_CHUNK_BYTES = 2048  # Spark caches and hands over 10,000 rows at a time, and larger buffers are slow to come by.


def pack(batch: Any) -> Any:
    stream = pa.BufferOutputStream()
    with pa.ipc.new_stream(stream, batch.schema) as writer:
        writer.write(batch)
    packed = stream.getvalue()
    offsets = np.append(np.arange(0, packed.size, _CHUNK_BYTES), packed.size).astype(np.int64)
    chunks = pa.Array.from_buffers(pa.large_binary(), len(offsets) - 1, [None, pa.py_buffer(offsets), packed])
    return pa.record_batch([chunks, offsets[1:] == packed.size, pa.nulls(len(chunks))], schema=_SCHEMA)


def pack_note(note: bytes) -> Any:
    return pa.record_batch([[b""], [False], [note]], schema=_SCHEMA)


def unpack(batches: Iterable[Any]) -> Iterator[Any]:
    """The batches that a partition was packed from."""
    pieces: list[Any] = []
    for batch in batches:
        chunks = batch["chunk"].cast(pa.large_binary())
        _, offsets, data = chunks.buffers()
        edges = np.frombuffer(offsets, np.int64, len(chunks) + 1, 8 * chunks.offset)
        start = edges[0]
        for end in edges[1:][batch["is_last"].to_numpy(zero_copy_only=False)]:
            yield from pa.ipc.open_stream(b"".join([*pieces, data[start:end]]) if pieces else data[start:end])
            pieces, start = [], end
        pieces.append(data[start : edges[-1]])
