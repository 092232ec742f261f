"""Who owns the files that a command makes for a SQLite database.

An operator often runs a command as root, while the server runs as a user of its own. A file that
stayed root's would lock the server out. SQLite hands over its own journals for the same reason.
"""

import os
import stat
import sys
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

PRIVATE = 0o600  # A database holds the secrets of unfinished games.

# Linux keeps a file's access control list (ACL) in this extended attribute.
_ACL_ATTRIBUTE = "system.posix_acl_access"


class Ownership(NamedTuple):
    user: int
    group: int
    mode: int
    acl: bytes | None = None  # Empty bytes mean no ACL, and `None` means no change.


def ownership_of(database: Path) -> Ownership:
    """A new database is private. If root makes it, it belongs to the owner of its folder."""
    with suppress(FileNotFoundError):
        found = database.stat()
        return Ownership(found.st_uid, found.st_gid, stat.S_IMODE(found.st_mode), _acl_of(database))
    if sys.platform != "win32" and os.geteuid() == 0:
        folder = database.parent.stat()
        return Ownership(folder.st_uid, folder.st_gid, PRIVATE)
    return Ownership(-1, -1, PRIVATE)  # To `chown`, -1 means no change.


def hand_over(path: Path, ownership: Ownership) -> None:
    """Give a file or a folder this ownership. Only root can give one to another user."""
    if sys.platform == "win32":
        return
    user, group, mode, acl = ownership
    # The server's user could have put a link here, to be given the file that it leads to.
    descriptor = os.open(path, os.O_RDONLY | os.O_NOFOLLOW)
    try:
        # With an ACL, a mode's group bits are its mask. So the mode alone would let the group in.
        if sys.platform == "linux" and acl is not None and acl != _acl_of(descriptor):
            os.setxattr(descriptor, _ACL_ATTRIBUTE, acl)
        found = os.fstat(descriptor)
        try:
            if group not in (-1, found.st_gid):
                os.fchown(descriptor, -1, group)
        except PermissionError:  # This user is not in that group, and no other may gain its rights.
            mode &= ~stat.S_IRWXG
        if mode != stat.S_IMODE(found.st_mode):
            os.fchmod(descriptor, mode)
        if user not in (-1, found.st_uid):
            os.fchown(descriptor, user, -1)
    finally:
        os.close(descriptor)


def create_for(database: Path, file: Path) -> None:
    """Create the database's file, or one beside it, unless it exists already."""
    with suppress(OSError):  # If the file is still missing, opening it will say what is wrong.
        ownership = ownership_of(database)
        file.touch(mode=PRIVATE, exist_ok=False)
        hand_over(file, ownership)


def _acl_of(file: Path | int) -> bytes:
    if sys.platform == "linux":
        with suppress(OSError):  # The file has no ACL, or its file system has none at all.
            return os.getxattr(file, _ACL_ATTRIBUTE)
    return b""
