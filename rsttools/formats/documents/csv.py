"""Tables: a row for each EDU."""

from rsttools.formats.format import Format

FORMATS = [
    Format(
        "csv",
        __name__,
        stream="native",
        readable=False,
        writer="query.edu_table:write",
        stream_writer="query.edu_table:EduTable",
        writes_view=True,
    )
]
