"""Files that are not text, known by their first bytes."""

ZIP = b"PK\x03\x04"  # xlsx and ods
COMPOUND = b"\xd0\xcf\x11\xe0"  # xls
NOT_A_TABLE = "Export the data as CSV or .xlsx, or list the file under data.ignore."
_UNREAD: dict[tuple[bytes, ...], str] = {
    (b"$FL2", b"$FL3"): "an SPSS file",
    (b"MATLAB 5.0 MAT", b"MATLAB 7.3 MAT"): "a MATLAB file",
    (b"<stata_dta>", b"q\2\1\0", b"r\2\1\0", b"s\2\1\0"): "a Stata file",
    (b"RDX2\n", b"RDX3\n", b"X\n\0\0"): "an R data file",
    (b"\x1f\x8b", b"\xfd7zXZ", b"BZh91AY"): "a compressed file, such as R's .RData and .rds",
    (b"\x80\x02", b"\x80\x03", b"\x80\x04", b"\x80\x05"): "a pickle, such as PsychoPy's .psydat",
    (b"SR_RESEARCH",): "an EyeLink .edf file",
    (b"\x89HDF",): "an HDF5 file",
    (b"PAR1\x15",): "a Parquet file",
    (b"SQLite format 3",): "an SQLite database",
    (b"%PDF-",): "a PDF document",
    (b"\x89PNG", b"\xff\xd8\xff"): "a picture",
}


def unread_format(data: bytes) -> str | None:
    """What the file is, if it is of a known format that is not read."""
    return next((name for starts, name in _UNREAD.items() if data.startswith(starts)), None)


def is_binary(data: bytes) -> bool:
    """Whether the file is known not to be made of lines."""
    return data.startswith((ZIP, COMPOUND)) or unread_format(data) is not None
