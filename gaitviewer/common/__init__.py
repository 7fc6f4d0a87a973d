"""Array types, folders, progress reports and regressions that every package may use."""
