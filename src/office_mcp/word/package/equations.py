"""LaTeX as one of Word's own equations (ECMA-376, 22.1). latex2mathml parses it, and this writes the result as OMML."""

import html
import re
from collections.abc import Sequence
from typing import Any

from lxml import etree

from office_mcp.common.units import twips
from office_mcp.errors import Code, OfficeError
from office_mcp.model.arguments import XML_FORBIDDEN
from office_mcp.ooxml.xml import Element
from office_mcp.word.package.captions import bookmarked, number_runs
from office_mcp.word.package.fragments import Fragment
from office_mcp.word.package.runs import new_run
from office_mcp.word.package.shortening import shorten
from office_mcp.word.package.wordml import MATH, make, paragraph_properties, set_property, set_text

Node = Any
"""An element of latex2mathml's tree, which is ElementTree's."""

EQUATION_LABEL = "Equation"
MOST_LATEX = 10_000
_INTEGRALS = "∫∬∭∮∯∰"
_LARGE_OPERATORS = f"∑∏∐⋀⋁⋂⋃⨀⨁⨂{_INTEGRALS}"
_ENDS_AN_OPERAND = tuple("=+−-±∓<>≤≥≠≈≡∼→⇒⇔,;")
_FUNCTIONS = re.compile(r"(arc)?(sin|cos|tan|cot|sec|csc)h?|exp|l[ng]|log|det|dim|gcd|deg|arg|ker|hom|Pr")
_WITH_LIMITS = re.compile(r"lim\s?(inf|sup)?|min|max|inf|sup")
_ACCENTS = dict(
    zip(
        "^ˆ~˜¯→←↔˙¨ˇ˘´`",
        "\u0302\u0302\u0303\u0303\u0305\u20d7\u20d6\u20e1\u0307\u0308\u030c\u0306\u0301\u0300",
        strict=True,
    )
)
_FENCES = {"(": ")", "[": "]", "{": "}", "|": "|", "‖": "‖", "⟨": "⟩"}
_STYLES = {"normal": "p", "bold": "b", "bold-italic": "bi", "italic": "i"}
_ALPHABETS = {"double-struck": "double-struck", "script": "script", "fraktur": "fraktur", "monospace": "monospace"}
_ARGUMENTS = dict.fromkeys(("mfrac", "mroot", "msub", "msup", "mover", "munder"), 2) | {"msubsup": 3, "munderover": 3}
_ALIGNED = re.compile(r"\\(begin|end)\{(?:aligned|align|split|eqnarray|gather|gathered)\*?\}")
_WRAPPER = re.compile(r"\\(?:begin|end)\{(?:equation|displaymath)\*?\}|\\label\{[^{}]*\}|\\nonumber\b|\\notag\b")
_ENVIRONMENTS = re.compile(r"(small|[pbBvV])?matrix\*?|cases|array|align\*")

etree.register_namespace("m", MATH[1:-1])


def _m(name: str, *children: Element, **settings: object) -> Element:
    """An element with its children. `settings` go in its properties, and must be in the order of the schema."""
    element = etree.Element(f"{MATH}{name}")
    if settings:
        properties = etree.SubElement(element, f"{MATH}{name}Pr")
        for key, value in settings.items():
            etree.SubElement(properties, f"{MATH}{key}").set(f"{MATH}val", str(value))
    element.extend(children)
    return element


def _run(text: str, **settings: object) -> Element:
    font = make("rPr", make("rFonts", ascii="Cambria Math", hAnsi="Cambria Math"))
    return _m("r", font, set_text(_m("t"), XML_FORBIDDEN.sub("\ufffd", text)), **settings)


def _text(node: Node) -> str:
    return html.unescape(node.text or "")


def _is_operator(node: Node, signs: Sequence[str]) -> bool:
    return node.tag == "mo" and len(sign := _text(node)) == 1 and sign in signs


def _token(node: Node) -> Element:
    text, variant = _text(node), node.get("mathvariant", "")
    if node.tag == "mtext":
        return _run(text.replace("\xa0", " "), nor=1)
    if text.startswith("\\") and len(text) > 1:
        raise ValueError(f"{text} is not a command that is known")
    if node.text == "&":
        raise ValueError("& belongs in an environment such as aligned; write the sign as \\&")
    if variant in _ALPHABETS:
        return _run(text, scr=_ALPHABETS[variant], sty="p")
    is_word = len(text) > 1 and text[0].isalpha()
    style = _STYLES.get(variant, "p" if is_word else None)
    return _run(text, sty=style) if style else _run(text)


def _argument(name: str, node: Node | None) -> Element:
    return _m(name, *([] if node is None else _convert(node)))


def _scripts(node: Node) -> tuple[Node | None, Node | None]:
    """What stands below and above the base."""
    if node.tag in ("msub", "munder"):
        return node[1], None
    return (None, node[1]) if node.tag in ("msup", "mover") else (node[1], node[2])


def _large_operator(node: Node, operand: Sequence[Node]) -> Element:
    sign, (below, above) = _text(node[0] if len(node) else node), _scripts(node) if len(node) else (None, None)
    place = "subSup" if sign in _INTEGRALS and not node.tag.startswith(("munder", "mover")) else "undOvr"
    limits = _argument("sub", below), _argument("sup", above)
    hidden = {"subHide": int(below is None), "supHide": int(above is None)}
    return _m("nary", *limits, _m("e", *_row(operand)), chr=sign, limLoc=place, **hidden)


def _scripted(node: Node) -> Element:
    base, (below, above) = _argument("e", node[0]), _scripts(node)
    if node.tag == "msub" and not _WITH_LIMITS.fullmatch(_text(node[0])):
        return _m("sSub", base, _argument("sub", below))
    if node.tag == "msup":
        return _m("sSup", base, _argument("sup", above))
    if node.tag == "msubsup":
        return _m("sSubSup", base, _argument("sub", below), _argument("sup", above))
    if node.tag == "munderover":
        return _m("limUpp", _m("e", _m("limLow", base, _argument("lim", below))), _argument("lim", above))
    sign, side = _text(node[1]) if node[1].tag == "mo" else "", "bot" if above is None else "top"
    if sign in ("―", "_", "\u0332", "‾"):
        return _m("bar", base, pos=side)
    if sign in ("⏟", "⏞"):
        return _m("groupChr", base, chr=sign, pos=side, vertJc="top" if above is None else "bot")
    if above is not None and sign in _ACCENTS:
        return _m("acc", base, chr=_ACCENTS[sign])
    return _m("limLow" if above is None else "limUpp", base, _argument("lim", node[1]))


def _matrix(node: Node) -> Element:
    rows = [[_argument("e", cell) for cell in row] for row in node]
    width = max(map(len, rows), default=0)
    if not width:
        raise ValueError("a matrix is empty")
    sides = [cell.get("columnalign", "center") for cell in max(node, key=len)]
    columns = (_m("mc", count=1, mcJc=side) for side in sides)
    padded = (_m("mr", *row, *(_m("e") for _ in range(width - len(row)))) for row in rows)
    return _m("m", _m("mPr", _setting("plcHide", 1), _m("mcs", *columns)), *padded)


def _setting(name: str, value: object) -> Element:
    return etree.Element(f"{MATH}{name}", {f"{MATH}val": str(value)})


def _fenced(opening: str, closing: str, inner: Sequence[Node]) -> Element:
    return _m("d", _m("e", *_row(inner)), begChr=opening, endChr=closing)


def _closing_fence(nodes: Sequence[Node], start: int) -> int | None:
    """The position of the bracket that closes the one at `start`."""
    opening, depth = _text(nodes[start]), 0
    if nodes[start].tag != "mo" or opening not in _FENCES:
        return None
    for at in range(start + 1, len(nodes)):
        if _is_operator(nodes[at], _FENCES[opening]) and not depth:
            return at
        depth += _is_operator(nodes[at], opening) - _is_operator(nodes[at], _FENCES[opening])
    return None


def _operand_end(nodes: Sequence[Node], start: int) -> int:
    """Where the term ends that a sum or an integral applies to."""
    at = start
    while at < len(nodes) and (at == start or not _is_operator(nodes[at], _ENDS_AN_OPERAND)):
        at = (_closing_fence(nodes, at) or at) + 1
    return at


def _bracketed(nodes: Sequence[Node], at: int) -> tuple[Element, int] | None:
    """The brackets that open here, and the position after them. The parser gives the 2 of `(a+b)^2` to `)` alone."""
    if not _is_operator(nodes[at], list(_FENCES)):
        return None
    bare = [each[0] if each.tag in ("msub", "msup", "msubsup") and len(each) else each for each in nodes]
    if (end := _closing_fence(bare, at)) is None:
        return None
    fenced = _fenced(_text(nodes[at]), _text(bare[end]), nodes[at + 1 : end])
    if bare[end] is nodes[end]:
        return fenced, end + 1
    (scripted,) = _convert(nodes[end])
    scripted[0][:] = [fenced]
    return scripted, end + 1


def _row(nodes: Sequence[Node]) -> list[Element]:
    found, at = list[Element](), 0
    while at < len(nodes):
        node = nodes[at]
        base = node[0] if node.tag in _ARGUMENTS and node.tag not in ("mfrac", "mroot") and len(node) > 1 else node
        if _is_operator(base, _LARGE_OPERATORS):
            end = _operand_end(nodes, at + 1)
            found.append(_large_operator(node, nodes[at + 1 : end]))
        elif bracketed := _bracketed(nodes, at):
            found.append(bracketed[0])
            end = bracketed[1]
        elif at + 1 < len(nodes) and any(each.fullmatch(_text(base)) for each in (_FUNCTIONS, _WITH_LIMITS)):
            end = (_closing_fence(nodes, at + 1) or at + 1) + 1
            found.append(_m("func", _argument("fName", node), _m("e", *_row(nodes[at + 1 : end]))))
        else:
            found += _convert(node)
            end = at + 1
        at = end
    return found


def _convert(node: Node) -> list[Element]:
    tag, children = node.tag, list(node)
    if len(children) != _ARGUMENTS.get(tag, len(children)):
        raise ValueError("a command lacks an argument")
    if tag in ("mi", "mn", "mo", "mtext"):
        return [_token(node)] if node.text else []
    if tag == "mspace":
        if node.get("linebreak"):
            raise ValueError("\\\\ belongs in an environment such as aligned")
        ems = float(found[0]) if (found := re.match(r"[\d.]+(?=em)", node.get("width", ""))) else 0
        return [_run("\u2003" * round(ems) or "\u2009")] if ems else []
    if tag == "mfrac":
        kind = {"type": "noBar"} if node.get("linethickness") == "0" else {}
        return [_m("f", _argument("num", node[0]), _argument("den", node[1]), **kind)]
    if tag == "msqrt":
        return [_m("rad", _m("deg"), _m("e", *_row(children)), degHide=1)]
    if tag == "mroot":
        return [_m("rad", _argument("deg", node[1]), _argument("e", node[0]))]
    if tag in _ARGUMENTS:
        return [_scripted(node)]
    if tag == "mtable":
        return [_matrix(node)]
    return _group(node, children)


def _group(node: Node, children: Sequence[Node]) -> list[Element]:
    if node.tag == "menclose":
        hidden = dict.fromkeys(("hideTop", "hideBot", "hideLeft", "hideRight"), 1)
        strikes = {"strikeBLTR": "updiagonal", "strikeTLBR": "downdiagonal"}
        struck = {name: 1 for name, word in strikes.items() if word in node.get("notation", "")}
        return [_m("borderBox", _m("e", *_row(children)), **(hidden | struck if struck else {}))]
    if node.tag == "mphantom":
        return [_m("phant", _m("e", *_row(children)), show=0)]
    opens, closes = (
        bool(children) and children[at].get("form") == form for at, form in ((0, "prefix"), (-1, "postfix"))
    )
    if opens or closes:
        signs = _text(children[0]) if opens else "", _text(children[-1]) if closes else ""
        return [_fenced(*signs, children[opens : len(children) - closes])]
    if len(children) > 1 and all(each.tag == "mi" and each.get("mathvariant") == "normal" for each in children):
        return [_run("".join(_token(each).findtext(f"{MATH}t", "") for each in children), sty="p")]
    return _row(children)


def _parse(latex: str) -> Node:
    # The library takes a moment to load its table of symbols.
    from latex2mathml.converter import convert_to_element

    latex, depth = _ALIGNED.sub(r"\\\1{align*}", _WRAPPER.sub("", latex)), 0
    for sign in re.findall(r"\\.|[{}]", latex, re.DOTALL):
        if (depth := depth + (sign == "{") - (sign == "}")) < 0:
            break
    if depth:
        raise ValueError("its braces do not pair up")
    begun, ended = (re.findall(rf"\\{word}\{{([^{{}}]*)\}}", latex) for word in ("begin", "end"))
    if unknown := [name for name in begun if not _ENVIRONMENTS.fullmatch(name)]:
        raise ValueError(f"{unknown[0]} is not an environment that is known")
    if sorted(begun) != sorted(ended):
        raise ValueError("an environment is not ended")
    if re.search(r"(?<!\\)%", latex):
        raise ValueError("% starts a comment; write the sign as \\%")
    try:
        return convert_to_element(latex, display="block")
    except Exception as error:
        # The library's errors share no base class, and have only a name.
        raise ValueError(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", type(error).__name__).lower()) from error


def equation(latex: str) -> Element:
    """An `m:oMath`. Raises INVALID_ARGUMENT for LaTeX that is broken or has a command that is not known."""
    try:
        if len(latex) > MOST_LATEX:
            raise ValueError(f"it is longer than {MOST_LATEX:,} characters")
        if not (content := _convert(_parse(latex))):
            raise ValueError("it is empty")
    except (ValueError, RecursionError) as error:
        raise OfficeError(
            Code.INVALID_ARGUMENT,
            "The LaTeX cannot be made into an equation.",
            quote={"latex": shorten(latex), "reason": shorten(str(error))},
            fix="Use the commands of LaTeX's maths mode and amsmath. In Markdown, write a dollar sign as \\$.",
        ) from error
    return _m("oMath", *content)


def display_equation(fragment: Fragment, latex: str) -> Element:
    """A paragraph with an equation in its middle."""
    return fragment.paragraph(_m("oMathPara", equation(latex)))


def numbered_equation(fragment: Fragment, latex: str, number: str, bookmark: str | None, width: float) -> Element:
    """Like `display_equation`, with "(1)" at the right margin and the bookmark around that."""
    label = bookmarked(fragment, bookmark, [new_run("("), *number_runs(EQUATION_LABEL, number), new_run(")")])
    paragraph = fragment.paragraph(new_run("\t"), equation(latex), new_run("\t"), *label)
    stops = make("tab", val="center", pos=twips(width / 2)), make("tab", val="right", pos=twips(width))
    set_property(paragraph_properties(paragraph), make("tabs", *stops))
    return paragraph
