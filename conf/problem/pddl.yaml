# Planning tasks: a PDDL problem, a .sas file, a folder of them, or a folder of such folders
kind: pddl
file: null
domain: null  # by default the domain file beside the problem
count: null   # all of a folder's tasks
