"""Learns an older person's usual life from home sensors and tells carers when it changes."""
