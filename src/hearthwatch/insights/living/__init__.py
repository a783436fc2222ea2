"""Dawadi's daily measures: the activities, the hours and sensors that count, and the series made from them."""
