"""`flo batch` on a Dask cluster, with one worker for each device. Needs the extra `flo-mesh[distributed]`."""

from .._summary import DeviceTotal, FileResult, Summary
from ._batch import batch, cortex

__all__ = ["DeviceTotal", "FileResult", "Summary", "batch", "cortex"]
