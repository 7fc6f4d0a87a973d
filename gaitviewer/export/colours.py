"""The body's colours over footage, where they must show on light and dark alike. Colour-blind eyes tell them apart."""

LEFT = "#E8822A"
RIGHT = "#2B8FD8"
TRUNK = "#8A94A3"
DOUBT = "#CC79A7"
