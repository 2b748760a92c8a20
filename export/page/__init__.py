"""The page of `label`. It has the look, the server and the guards of the operator's page."""
