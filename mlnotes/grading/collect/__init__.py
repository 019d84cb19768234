"""From a zip or a folder to the ledger: whose each file is, and which assignment it answers."""
