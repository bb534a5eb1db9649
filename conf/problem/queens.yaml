# N queens, placed a row at a time
kind: queens
size: 8
