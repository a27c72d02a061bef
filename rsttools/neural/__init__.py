"""The networks. Importing this package alone loads no torch; most of its modules do."""
