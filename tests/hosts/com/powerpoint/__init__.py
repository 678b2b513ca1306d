"""PowerPoint's COM objects, on the Office.js stand-in's deck.

"The page on" a member is its page in Microsoft's VBA reference. What no source settles is a switch in
`tests/hosts/com/assumptions.py`, or else is marked "Assumed" and listed in docs/evidence.md.
"""

import importlib
import pkgutil

from tests.hosts.com.powerpoint.slides import Presentation
from tests.hosts.members import add_com_members

for module in pkgutil.iter_modules(__path__):
    importlib.import_module(f"{__name__}.{module.name}")
add_com_members("powerpoint")

open_document = Presentation
