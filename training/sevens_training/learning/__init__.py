"""What both methods of learning share."""
