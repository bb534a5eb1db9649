"""Games for two players, MAX and MIN."""
