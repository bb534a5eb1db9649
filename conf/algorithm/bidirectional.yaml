name: bidirectional
