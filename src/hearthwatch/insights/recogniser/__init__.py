"""A recogniser of activities, trained on one home's own labels. It looks ahead, so it serves no alert."""
