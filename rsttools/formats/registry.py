"""The formats by name."""

from rsttools.formats import views
from rsttools.formats.documents import catalog as documents
from rsttools.formats.native import catalog as native
from rsttools.formats.other_parsers import catalog as other_parsers
from rsttools.formats.tokens import catalog as tokens
from rsttools.formats.trees import catalog as trees

FORMATS = {
    format.name: format
    for catalog in (
        documents.FORMATS,
        tokens.FORMATS,
        trees.FORMATS,
        native.FORMATS,
        other_parsers.FORMATS,
        views.FORMATS,
    )
    for format in catalog
}
INPUT_FORMATS = [name for name, format in FORMATS.items() if format.read]
OUTPUT_FORMATS = [name for name, format in FORMATS.items() if format.write]
