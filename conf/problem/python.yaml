# Your own class: problem.target=mine.py:Jugs
kind: python
target: null
args: null    # its keyword arguments
