"""The REST API. Each module is one resource; the work is done by the same services as the pages call."""
