"""Neural policies: networks, their inputs and their files. Only these need torch."""
