"""Where teachers decide: the queue, leases, decisions and their history."""
