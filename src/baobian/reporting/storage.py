"""Annotated rows as bytes, so that they can be reported again without the model. Loading runs no code."""

from typing import Any

import msgspec
import numpy as np

from baobian.errors import BaobianError
from baobian.reporting.annotated import Annotated
from baobian.reporting.columnar import strings

FORMAT = 1


class _Stored(msgspec.Struct):
    format: int
    rows: msgspec.Raw


def dumps(rows: Annotated) -> bytes:
    return msgspec.msgpack.encode({"format": FORMAT, "rows": rows}, enc_hook=_encode_array)


def loads(data: bytes) -> Annotated:
    try:
        stored = msgspec.msgpack.decode(data, type=_Stored)
        if stored.format > FORMAT:
            raise BaobianError(
                f"The stored reviews have format {stored.format}, and this baobian reads up to format {FORMAT}.\n"
                "Upgrade baobian to open them."
            )
        return msgspec.msgpack.decode(stored.rows, type=Annotated, dec_hook=_decode_array)
    except msgspec.DecodeError as error:
        raise BaobianError(f"The stored reviews are damaged: {error}.\nRead their files again.") from error


def _encode_array(array: np.ndarray[Any, Any]) -> object:
    return array.dtype.str, array.shape, array.tolist() if array.dtype == object else array.tobytes()


def _decode_array(_: type, encoded: Any) -> object:
    dtype, shape, items = encoded
    return strings(items) if np.dtype(dtype) == object else np.frombuffer(items, dtype).reshape(shape)
