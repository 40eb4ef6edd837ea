"""How much a file may hold. Past any of these, it is refused."""

MEGABYTE = 1024 * 1024

FILE_BYTES = 500 * MEGABYTE  # files read a row at a time: JSON, JSONL, CSV and TSV
DOCUMENT_BYTES = 100 * MEGABYTE  # files read whole: every other format
UNPACKED_BYTES = 500 * MEGABYTE  # everything inside an xlsx, docx or zip
ARCHIVE_MEMBERS = 50_000
TREE_FILE_BYTES = 20 * MEGABYTE
IMAGE_BYTES = 10 * MEGABYTE
ROWS = 500_000
COLUMNS = 500
ROW_CHARS = 2_000_000  # a row as it is read, with its markup and embedded images
QUESTION_CHARS = 32_000  # stem, options, answer and solution together, so that any of them fits a cell of Excel
OPTIONS = 26
TAGS = 100  # on one question
NESTING = 100  # of JSON, XML and HTML
TREE_DEPTH = 12
POINTS = 50_000  # in one bank
NAME_CHARS = 300  # a point's name or code
ID_CHARS = 250  # a question's id or source
