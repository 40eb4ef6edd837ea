"""Durable background jobs. The database is the record of work; the broker only wakes a worker."""
