"""OfficeTheme (the VBA reference), for all three applications. `read` and `write` pass the part's bytes."""

import contextlib

from lxml import etree

from tests.hosts.com.object_model import constant_name

A = "{http://schemas.openxmlformats.org/drawingml/2006/main}"
SLOTS = {"Dark1": "dk1", "Light1": "lt1", "Dark2": "dk2", "Light2": "lt2"}
SLOTS |= {"Hyperlink": "hlink", "FollowedHyperlink": "folHlink"}


class OfficeTheme:
    def __init__(self, read, write):
        self._read, self._write = read, write
        self.ThemeColorScheme, self.ThemeFontScheme = ThemeColorScheme(self), ThemeFontScheme(self)

    @classmethod
    def of_part(cls, owner):
        part = next(link.target_part for link in owner.rels.values() if link.reltype.endswith("/theme"))
        return cls(lambda: part.blob, lambda blob: setattr(part, "_blob", blob))

    @contextlib.contextmanager
    def editing(self, path):
        root = etree.fromstring(self._read())
        yield root.find(f"{A}themeElements/{path}")
        self._write(etree.tostring(root))

    def set_colour(self, name, digits):
        with self.editing(f"{A}clrScheme/{A}{SLOTS.get(name, name.lower())}") as slot:
            slot[:] = [etree.Element(f"{A}srgbClr", val=digits)]


class ThemeColor:
    def __init__(self, theme, name):
        self._theme, self._name = theme, name

    def _set(self, number):
        self._theme.set_colour(self._name, number.to_bytes(3, "little").hex().upper())

    RGB = property(fset=_set)


class ThemeColorScheme:
    def __init__(self, theme):
        self._theme = theme

    def Colors(self, index):
        name = constant_name("office", "MsoThemeColorSchemeIndex", index)
        return ThemeColor(self._theme, name.removeprefix("msoTheme"))


class ThemeFont:
    def __init__(self, theme, path):
        self._theme, self._path = theme, path

    def _set(self, name):
        with self._theme.editing(self._path) as font:
            font.set("typeface", name)

    Name = property(fset=_set)


class ThemeFonts:
    def __init__(self, theme, scheme):
        self._theme, self._scheme = theme, scheme

    def Item(self, index):
        tags = {"msoThemeLatin": "latin", "msoThemeEastAsian": "ea", "msoThemeComplexScript": "cs"}
        tag = tags[constant_name("office", "MsoFontLanguageIndex", index)]
        return ThemeFont(self._theme, f"{A}fontScheme/{A}{self._scheme}/{A}{tag}")


class ThemeFontScheme:
    def __init__(self, theme):
        self.MajorFont, self.MinorFont = ThemeFonts(theme, "majorFont"), ThemeFonts(theme, "minorFont")
