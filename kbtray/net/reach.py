"""This module decides which private addresses one download may connect to."""

from collections.abc import Sequence
from dataclasses import dataclass

from kbtray.core.addresses import host_of, is_intranet, is_listed
from kbtray.core.errors import PrivateAddressError
from kbtray.core.i18n import tr


@dataclass
class Reach:
    """A Reach says which private addresses one download may connect to, and records whether it did."""

    trusted_hosts: Sequence[str] = ()
    on_purpose: bool = False  # The user named this very link. This ends once a public server redirects.
    was_private: bool = False  # This is judged by the address or, since a proxy hides that, by the name.

    def allows_private(self, url: str) -> bool:
        return self.on_purpose or is_listed(url, self.trusted_hosts)

    def enter(self, url: str, *, private: bool) -> None:
        """Admit or refuse a connection. An intranet's name marks the download as private, but permits nothing."""
        if not private:
            self.on_purpose = False
            self.was_private |= is_intranet(url, self.trusted_hosts)
        elif self.allows_private(url):
            self.was_private = True
        else:
            message = tr(
                "{host} is a private address. To capture from it, add it to the trusted hosts.",
                host=host_of(url),
            )
            raise PrivateAddressError(message)
