"""What every search is made of: the protocol, node tables, open lists, limits, compiler glue."""
