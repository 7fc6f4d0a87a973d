"""Studies in the window: pooling, labels, saved sets of clips, comparisons and trends."""
