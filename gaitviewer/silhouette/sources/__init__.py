"""The sources of masks. `settings.MASK_SOURCES` lists them."""
