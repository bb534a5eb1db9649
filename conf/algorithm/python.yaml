name: python
target: null   # mine.py:search
