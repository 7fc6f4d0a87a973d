"""Studies without a database: labelled clips, saved sets of them, comparisons and trends."""
