"""The environments: thin views of a table or a batch that check their input."""
