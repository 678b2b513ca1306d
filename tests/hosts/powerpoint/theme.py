"""PowerPoint.ThemeColorScheme (the typings) and Master.Theme (the VBA reference)."""

from tests.hosts.members import com_members_of, members_of
from tests.hosts.powerpoint.formats import rgb
from tests.hosts.powerpoint.slides import SlideMaster
from tests.hosts.themes import OfficeTheme


class ThemeColorScheme:
    def __init__(self, master):
        self._theme = OfficeTheme.of_part(master._master.part)

    def set_theme_color(self, name, colour):
        self._theme.set_colour(name, str(rgb(colour)))


@members_of(SlideMaster)
class _:
    theme_color_scheme = property(ThemeColorScheme)


@com_members_of("powerpoint", "Master")
class _:
    Theme = property(lambda self: OfficeTheme.of_part(self.inner.part))
