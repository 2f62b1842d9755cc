"""The data files of Stata, SPSS and R. A value with a label is read as its label."""

import importlib
import io
import re
import warnings
from typing import Any

import pandas as pd

from quantlab.errors import InputError

_MARKS = {
    "Stata": rb"<stata_dta>|[\x68-\x73][\x01\x02]\x01\x00",
    "SPSS": rb"\$FL[23]",
    "R": rb"RD[XA][23]\n|X\n\0\0\0[\x02\x03]",
}


def program_of(start: bytes) -> str | None:
    """The program whose files begin with these bytes."""
    return next((name for name, mark in _MARKS.items() if re.match(mark, start)), None)


def optional(module: str, extra: str, what: str) -> Any:
    """A library that only an extra installs."""
    try:
        return importlib.import_module(module)
    except ImportError:
        raise InputError(f"To read {what}, install the extra: pip install 'quantlab[{extra}]'.") from None


def frames_of(data: bytes, program: str) -> dict[str, pd.DataFrame]:
    """The file's tables. Only R's have names."""
    try:
        with warnings.catch_warnings(action="ignore"):  # about encodings, and classes that R adds to a frame
            if program == "Stata":
                found = {"": pd.read_stata(io.BytesIO(data))}
            elif program == "SPSS":
                read = optional("pyreadstat", "stats", "an SPSS file").read_sav
                found = {"": read(io.BytesIO(data), apply_value_formats=True)[0]}
            else:
                found = _r_objects(data)
    except InputError:
        raise
    except Exception:  # Each library raises errors of its own.
        raise InputError(
            f"This {program} file is damaged or cannot be read. Save its table as CSV."
        ) from None
    frames = {str(name): each for name, each in found.items() if isinstance(each, pd.DataFrame)}
    if not frames:
        raise InputError("This R file holds no data frame.")
    return {
        name: frame.astype(dict.fromkeys(frame.select_dtypes("category"), object))
        for name, frame in frames.items()
    }


def _r_objects(data: bytes) -> dict[str, Any]:
    rdata = optional("rdata", "stats", "an R file")
    classes = {**rdata.conversion.DEFAULT_CLASS_MAP, "Date": _r_dates, "POSIXct": _r_times}
    if data.startswith(b"RD"):
        return dict(rdata.read_rda(io.BytesIO(data), constructor_dict=classes))
    return {"": rdata.read_rds(io.BytesIO(data), constructor_dict=classes)}


def _r_dates(days: Any, attributes: Any) -> Any:
    return pd.to_datetime(days, unit="D")


def _r_times(seconds: Any, attributes: Any) -> Any:
    return pd.to_datetime(seconds, unit="s", utc=True).tz_convert(
        str(attributes.get("tzone", [""])[0]) or "UTC"
    )
