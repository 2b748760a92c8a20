"""What runs on a board to install releases.

It must work before any library is there, so it imports only the standard library, `edge.errors`
and `edge.files`.
"""
