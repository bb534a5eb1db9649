name: python
target: null   # your function, such as mine.py:search; each of its parameters becomes a key here
duplicates: auto  # for @searchlab.algorithm: find them when a node is generated (eager, auto) or selected (lazy)
