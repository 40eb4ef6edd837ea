"""The site and the tagging loop: every page, command and background job."""
