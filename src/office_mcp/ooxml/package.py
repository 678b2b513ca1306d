"""Parts, content types and relationships. Part names have no leading slash, and "" is the package itself."""

import itertools
import posixpath
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager
from functools import lru_cache, partial
from urllib.parse import unquote

from lxml import etree

from office_mcp.errors import Code, OfficeError
from office_mcp.ooxml import xml
from office_mcp.ooxml.archive import Member, damaged_file_error, read_members, write_members
from office_mcp.ooxml.memo import Memo
from office_mcp.ooxml.relationships import Relationship, RelationshipIndex
from office_mcp.ooxml.xml import Element

_CONTENT_TYPES = "[Content_Types].xml"
_TYPES = "http://schemas.openxmlformats.org/package/2006/content-types"
_RELS = "http://schemas.openxmlformats.org/package/2006/relationships"
_RELS_TYPE = "application/vnd.openxmlformats-package.relationships+xml"


@lru_cache(maxsize=8192)
def _rels_of(part: str) -> str:
    folder, name = posixpath.split(part)
    return posixpath.join(folder, "_rels", f"{name}.rels")


@lru_cache(maxsize=8192)
def _key(name: str) -> str:
    """A key for comparing part names, which ignores case and percent-encoding."""
    return unquote(name).lower()


class Package:
    """An OOXML package. Only parts that are passed to `edit` or `put` are rewritten; the others keep their bytes."""

    def __init__(self, members: dict[str, Member]) -> None:
        self._members = members
        self._names = {_key(name): name for name in members}
        self._trees: dict[str, Element] = {}
        self._edited: set[str] = set()
        self._deferred: dict[str, Callable[[], bytes]] = {}
        self._first_untried: dict[str, int] = {}
        self._checkpoint = dict(members)
        self.memo = Memo()
        self.strict = _rels_of("") in self and xml.is_strict(self.member(_rels_of("")).content())

    @classmethod
    def open(cls, content: bytes) -> "Package":
        package = cls(read_members(content))
        if _CONTENT_TYPES not in package or package.related("", "officeDocument") is None:
            kind = "an OpenDocument file" if "mimetype" in package else "a zip archive without an Office document"
            raise OfficeError(Code.DOCUMENT_UNREADABLE, f"The file is {kind}.")
        return package

    @classmethod
    def empty(cls) -> "Package":
        types = (
            f'<Types xmlns="{_TYPES}"><Default Extension="rels" ContentType="{_RELS_TYPE}"/>'
            '<Default Extension="xml" ContentType="application/xml"/></Types>'
        )
        return cls({_CONTENT_TYPES: Member.of(xml.serialise(xml.parse(types)))})

    def __contains__(self, part: str) -> bool:
        self.memo.note_read(f"{_key(part)} exists")
        return part in self._members or _key(part) in self._names

    def __iter__(self) -> Iterator[str]:
        return iter(list(self._members))

    @property
    def main_part(self) -> str:
        part = self.related("", "officeDocument")
        assert part is not None
        return part

    def member(self, part: str) -> Member:
        """The part as the zip stores it, with no Strict translation."""
        name = self._stored_name(part)
        if name in self._edited:
            self._edited.remove(name)
            self._members[name] = self._encode(name, xml.serialise(self._trees[name]))
        elif name in self._deferred:
            self._members[name] = self._encode(name, self._deferred.pop(name)())
        self.memo.note_read(name)
        return self._members[name]

    def read(self, part: str) -> bytes:
        content = self.member(part).content()
        return xml.to_transitional(content) if self._translates(part) else content

    def xml(self, part: str) -> Element:
        """The part's tree, for reading. Changes are saved only if `edit` is called too."""
        name = self._stored_name(part)
        self.memo.note_read(name)
        if name not in self._trees:
            try:
                self._trees[name] = xml.parse(self.read(name))
            except etree.XMLSyntaxError as error:
                raise damaged_file_error("a part is not well-formed XML", name) from error
        return self._trees[name]

    def edit(self, part: str, section: str | None = None) -> Element:
        """The same tree, marked for saving. Call it for each change: reading the part's bytes clears the mark.

        `section` promises that only the top element of that name changes, which spares what `memo` has of the others.
        """
        tree = self.xml(part)
        self._edited.add(name := self._stored_name(part))
        self.memo.note_change(name, section)
        return tree

    def put(self, part: str, content: bytes | Element | Member, content_type: str | None = None) -> None:
        """Add or replace a part. A `Member` is stored as it is."""
        if part not in self:
            self.memo.note_change(f"{_key(part)} exists")
        self._forget(name := self._names.setdefault(_key(part), part))
        if isinstance(content, Member):
            self._members[name] = content
        elif isinstance(content, bytes):
            self._members[name] = self._encode(name, content)
        else:
            self._members[name] = Member.of(b"")
            self._trees[name] = content
            self._edited.add(name)
        if content_type:
            self.set_content_type(name, content_type)

    def put_later(self, part: str, content: Callable[[], bytes]) -> None:
        """Replace a part that may change many more times. `content` is called when its bytes are next needed."""
        self.put(part, Member((), 0, 0))
        self._deferred[self._stored_name(part)] = content

    def _forget(self, name: str) -> None:
        self._trees.pop(name, None)
        self._edited.discard(name)
        self._deferred.pop(name, None)
        self.memo.note_change(name)

    def remove(self, part: str) -> None:
        """Drop a part with its own relationships. Those that point at it are the caller's to drop."""
        for name in [self._names.pop(_key(name)) for name in (part, _rels_of(part)) if name in self]:
            del self._members[name]
            self._forget(name)
            self.memo.note_change(f"{_key(name)} exists")
            self._first_untried.clear()
            if (override := self._override(name)) is not None:
                with self.memo.maintaining("overrides", self._index_overrides) as overrides:
                    self.edit(_CONTENT_TYPES).remove(override)
                    overrides.pop(_key(f"/{name}"))

    def free_name(self, pattern: str) -> str:
        """The first unused name for a pattern such as `xl/worksheets/sheet{}.xml`."""
        numbers = itertools.count(self._first_untried.get(pattern, 1))
        self._first_untried[pattern] = next(number for number in numbers if pattern.format(number) not in self)
        return pattern.format(self._first_untried[pattern])

    def content_type(self, part: str) -> str | None:
        if (override := self._override(part)) is not None:
            return override.get("ContentType")
        extension = part.rpartition(".")[2].lower()
        defaults = self.xml(_CONTENT_TYPES).iterchildren(f"{{{_TYPES}}}Default")
        return next((d.get("ContentType") for d in defaults if d.get("Extension", "").lower() == extension), None)

    def set_content_type(self, part: str, content_type: str) -> None:
        if self.content_type(part) == content_type:
            return
        with self.memo.maintaining("overrides", self._index_overrides) as overrides:
            types, key = self.edit(_CONTENT_TYPES), _key(f"/{part}")
            if key not in overrides:
                overrides[key] = etree.SubElement(types, f"{{{_TYPES}}}Override", PartName=f"/{part}")
            overrides[key].set("ContentType", content_type)

    def relationships(self, source: str, kind: str | None = None) -> list[Relationship]:
        """All, or those of one kind."""
        index = self._relationships(source)
        return list((index.all if kind is None else index.by_kind[kind]).values())

    def relationship(self, source: str, id: str) -> Relationship | None:
        index = self._relationships(source)
        return index.all[index.by_id[id][-1]] if id in index.by_id else None

    def related(self, source: str, kind: str) -> str | None:
        """The first existing part that the source relates to in this way."""
        links = self._relationships(source).by_kind[kind].values()
        return next((link.target for link in links if link.target in self), None)

    def relate(self, source: str, target: str, kind: str, *, external: bool = False, id: str | None = None) -> str:
        """Add a relationship and return its id. `kind` is a standard type's last word, or a whole type."""
        if _rels_of(source) not in self:
            self.put(_rels_of(source), xml.parse(f'<Relationships xmlns="{_RELS}"/>'), _RELS_TYPE)
        with self._editing_relationships(source) as index:
            id = id or index.free_id()
            link = etree.SubElement(self.edit(_rels_of(source)), f"{{{_RELS}}}Relationship", Id=id)
            link.set("Type", kind if "/" in kind else f"{xml.RELATIONSHIPS}/{kind}")
            as_given = external or target.startswith("#")
            link.set("Target", target if as_given else posixpath.relpath(f"/{target}", f"/{posixpath.dirname(source)}"))
            if external:
                link.set("TargetMode", "External")
            index.add(link, self._read_relationship(posixpath.dirname(source), link))
        return id

    def unrelate(self, source: str, *ids: str) -> None:
        """Drop relationships, and every part that only they kept reachable."""
        if not ids:
            return
        if not (targets := Counter(self._targets_of(source, ids))):
            self._drop_relationships(source, ids)
            return
        with self.memo.maintaining("referrers", self._index_referrers) as referrers:
            is_reachable = not source or bool(referrers[source])
            self._drop_relationships(source, ids)
            if is_reachable:
                for target, number in targets.items():
                    referrers[target] -= Counter({source: number})
                # The source's other links lead to parts that stay.
                with self._editing_relationships(source):
                    self._remove_unreachable(self._reachable_from(targets), referrers)

    def _drop_relationships(self, source: str, ids: Iterable[str]) -> None:
        with self._editing_relationships(source) as index:
            root = self.edit(_rels_of(source))
            for element in itertools.chain.from_iterable(map(index.remove, ids)):
                root.remove(element)

    def _remove_unreachable(self, suspects: set[str], referrers: dict[str, Counter[str]]) -> None:
        """`suspects` are all that dropped links led to, so any other part that was reachable still is."""
        held = [part for part in suspects if not suspects.issuperset(referrers[part])]
        doomed = suspects - self._reachable_from(held)
        for part in doomed:
            for target in self._targets_of(part):
                del referrers[target][part]
        for part in doomed:
            self.remove(part)

    def to_bytes(self) -> bytes:
        return write_members({name: self.member(name) for name in self})

    def copy(self) -> "Package":
        return Package({name: self.member(name) for name in self})

    def retarget(self, source: str, id: str, address: str) -> None:
        """Give a link another address or place."""
        for element in self.edit(_rels_of(source)):
            if element.get("Id") == id:
                element.set("Target", address)

    def changed_parts(self) -> dict[str, Member | None]:
        """The parts that were written or removed since `checkpoint`, each as it was then. None for a new one."""
        earlier = self._checkpoint
        return {
            name: earlier.get(name)
            for name in earlier | self._members
            if name in self._edited or earlier.get(name) is not self._members.get(name)
        }

    def checkpoint(self) -> None:
        self._checkpoint = {name: self.member(name) for name in self}

    def referrers(self, part: str) -> list[str]:
        """The reachable parts that have a relationship to this one."""
        return list(self.memo.get("referrers", self._index_referrers).get(part, ()))

    def count_links(self, source: str, part: str) -> int:
        """How many relationships lead from a reachable part to another."""
        return self.memo.get("referrers", self._index_referrers).get(part, Counter())[source]

    def reachable(self) -> set[str]:
        """The parts that relationships lead to from the package, and "" for the package itself."""
        return self._reachable_from([""])

    def _reachable_from(self, parts: Iterable[str]) -> set[str]:
        pending = list(seen := set(parts))
        while pending:
            pending += (found := set(self._targets_of(pending.pop())) - seen)
            seen |= found
        return seen

    def _targets_of(self, source: str, ids: Iterable[str] | None = None) -> list[str]:
        """The part that each relationship leads to, or each with one of these ids."""
        index = self._relationships(source)
        chosen = index.all if ids is None else [element for id in set(ids) for element in index.by_id.get(id, ())]
        return [link.target for link in map(index.all.__getitem__, chosen) if not link.external and link.target in self]

    def _index_referrers(self) -> dict[str, Counter[str]]:
        """For each part, how many relationships lead to it from each reachable one."""
        referrers: dict[str, Counter[str]] = defaultdict(Counter)
        pending = [""]
        while pending:
            for target in self._targets_of(source := pending.pop()):
                if target not in referrers:
                    pending.append(target)
                referrers[target][source] += 1
        return referrers

    def _relationships(self, source: str) -> RelationshipIndex:
        return self.memo.get(("relationships", source), partial(self._index_relationships, source))

    def _editing_relationships(self, source: str) -> AbstractContextManager[RelationshipIndex]:
        return self.memo.maintaining(("relationships", source), partial(self._index_relationships, source))

    def _index_relationships(self, source: str) -> RelationshipIndex:
        index, folder = RelationshipIndex(), posixpath.dirname(source)
        if _rels_of(source) in self:
            for element in self.xml(_rels_of(source)).iterchildren(f"{{{_RELS}}}Relationship"):
                index.add(element, self._read_relationship(folder, element))
        return index

    def _read_relationship(self, folder: str, element: Element) -> Relationship:
        target, external = element.get("Target", ""), element.get("TargetMode") == "External"
        if not external and (plain := f"{folder}/{target}") in self._members:
            target = plain
        elif not external and not target.startswith("#"):
            path = posixpath.join("/", folder, target.replace("\\", "/"))
            target = posixpath.normpath(path).lstrip("/")
            target = self._stored_name(target) if target in self else target
        return Relationship(element.get("Id", ""), element.get("Type", ""), target, external)

    def _index_overrides(self) -> dict[str, Element]:
        overrides = self.xml(_CONTENT_TYPES).iterchildren(f"{{{_TYPES}}}Override", reversed=True)
        return {_key(element.get("PartName", "")): element for element in overrides}

    def _override(self, part: str) -> Element | None:
        return self.memo.get("overrides", self._index_overrides).get(_key(f"/{part}"))

    def _stored_name(self, part: str) -> str:
        if part in self._members:
            return part
        if part not in self:
            raise damaged_file_error("a part is missing", part)
        return self._names[_key(part)]

    def _translates(self, part: str) -> bool:
        return self.strict and part.endswith((".xml", ".rels"))

    def _encode(self, part: str, content: bytes) -> Member:
        return Member.of(xml.to_strict(content) if self._translates(part) else content)
