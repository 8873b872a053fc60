"""The shipped configs, which `pitchcast run NAME` finds by name."""
