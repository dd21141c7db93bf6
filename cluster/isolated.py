"""Runs a command in a network namespace that has only loopback: `python cluster/isolated.py COMMAND...`

Beam's servers listen on every interface, and cloud clients look for metadata addresses. In here, there are none.
"""

import fcntl
import os
import socket
import struct
import sys

_SET_INTERFACE_FLAGS, _UP = 0x8914, 0x1
# The kernel adds its tunnel devices, where it has them, switched off.
_IN_EVERY_NAMESPACE = {"lo", "tunl0", "sit0", "gre0", "gretap0", "erspan0", "ip6tnl0", "ip6gre0", "ip_vti0", "ip6_vti0"}


def is_isolated() -> bool:
    return {name for _, name in socket.if_nameindex()} <= _IN_EVERY_NAMESPACE


def run_isolated(command: list[str]) -> None:
    """Replaces this process."""
    as_root = ["--map-root-user"] if os.geteuid() else []
    os.execvp("unshare", ["unshare", "--net", *as_root, sys.executable, __file__, "--inside", *command])


def _inside(command: list[str]) -> None:
    with socket.socket() as handle:
        fcntl.ioctl(handle, _SET_INTERFACE_FLAGS, struct.pack("16sH22x", b"lo", _UP))
    environment = {name: value for name, value in os.environ.items() if not name.lower().endswith("_proxy")}
    os.execvpe(command[0], command, environment | {"NO_GCE_CHECK": "true", "AWS_EC2_METADATA_DISABLED": "true"})


if __name__ == "__main__":
    _inside(sys.argv[2:]) if sys.argv[1] == "--inside" else run_isolated(sys.argv[1:])
