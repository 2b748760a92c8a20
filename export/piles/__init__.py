"""From an unsorted pile of photos, or a video, to labelled fruit, for `label`."""
