"""Reading a `.npz` that may have come from anyone."""

import io
import math
import zipfile
from collections.abc import Iterable

import numpy as np

from gaitviewer.common.arrays import Array


def read_arrays(stored: bytes, names: Iterable[str] | None, most_bytes: int) -> dict[str, Array]:
    """Return those of the named arrays that are there, or with None all, or raise ValueError. Nothing is unpickled."""
    arrays = {}
    try:
        with zipfile.ZipFile(io.BytesIO(stored)) as archive:
            if sum(member.file_size for member in archive.infolist()) > most_bytes:
                raise ValueError(f"they take more than {most_bytes // 10**6} MB")
            there = [member.removesuffix(".npy") for member in archive.namelist() if member.endswith(".npy")]
            for name in there if names is None else (name for name in names if name in there):
                with archive.open(f"{name}.npy") as member:
                    np.lib.format.read_magic(member)
                    shape, _, kind = np.lib.format.read_array_header_1_0(member)
                    if math.prod(shape) * kind.itemsize > archive.getinfo(f"{name}.npy").file_size:
                        raise ValueError(f"{name} is shorter than it claims")
                    member.seek(0)
                    arrays[name] = np.lib.format.read_array(member, allow_pickle=False)
    except Exception as error:  # zipfile, zlib and NumPy between them raise a dozen kinds
        raise ValueError(f"its arrays cannot be read ({error})") from error
    return arrays
