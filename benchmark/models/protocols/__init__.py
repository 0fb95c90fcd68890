"""One module for each wire protocol. None of them touches a socket."""
