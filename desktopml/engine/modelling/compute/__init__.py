"""Where fits run: on threads, in other processes or on a cluster."""
