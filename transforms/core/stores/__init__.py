"""Object stores, through their makers' clients.

Beam's file systems take seconds to import, make a new client for every call and fetch 16 MB for every small read.
"""
