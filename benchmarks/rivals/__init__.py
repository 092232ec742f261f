"""The designs that Highlow is measured against."""
