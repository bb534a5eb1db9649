"""What is stored of a node beside its state. Nodes are numbered in order of age."""

import numpy as np

MAX_NODES = 2**31
NONE = 0  # no node has this number
# A PASSING node is closed, and waits to pass its cheaper g on to its children.
# An UNCHECKED node is on OPEN, and may be a duplicate: it is not in the index yet.
OPEN, PASSING, CLOSED, DROPPED, REPLACED, UNCHECKED = range(6)

_FIELDS = ["g", "depth", "parent", "link", "status"]  # `link` is for OPEN to chain nodes by
NODE = np.dtype({"names": _FIELDS, "formats": ["f8", "u4", "u4", "u4", "u1"]}, align=True)
UNIT_STEP_NODE = np.dtype(  # g and depth are the same four bytes
    {"names": _FIELDS, "formats": ["u4"] * 4 + ["u1"], "offsets": [0, 0, 4, 8, 12]}
)
