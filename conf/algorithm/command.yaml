name: command
command: null   # another program and its arguments, as in ./solver {instance} {w}
patterns: null  # regular expressions that find the cost and counts in its output; not needed for JSON
