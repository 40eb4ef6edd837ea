"""One module for each file format. They need no database: `registry` says what each must offer."""
