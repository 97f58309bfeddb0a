"""The card table of `sevens serve`. The page in `static/` only draws what these modules send."""
