name: beam
width: 100
