"""A table to participants' scores, or to the reason why there are none."""
