"""Each chart described once, as data. The window draws it with pyqtgraph, and `figures` with matplotlib."""
