"""A contract comes back from the other side: it is compared, audited, renumbered and cleaned."""

import shutil

import docx

from tests.support.packages import new_findings, parts_of
from tests.support.redlines import marked_words, resolved
from tests.support.wordml import commented, note, p, r, read, revision, row, table, write

LEVELS = "".join(
    f'<w:lvl w:ilvl="{depth}"><w:start w:val="1"/><w:numFmt w:val="{format}"/><w:lvlText w:val="{text}"/>'
    f'<w:pPr><w:ind w:left="{left}" w:hanging="560"/></w:pPr></w:lvl>'
    for depth, (format, text, left) in enumerate(
        [("decimal", "%1.", 560), ("decimal", "%1.%2", 560), ("lowerLetter", "(%3)", 1120)]
    )
)


def numbered(depth, *parts):
    return p(*parts, properties=f'<w:numPr><w:ilvl w:val="{depth}"/><w:numId w:val="90"/></w:numPr>')


def heading(text):
    return numbered(0, r(text, "<w:b/>"))


def contract(path, returned):
    """The other side tracks the cap, and does not track a new clause, a longer period, a fee or the header."""
    cap = commented(0, revision("del", "100%"), revision("ins", "50%")) if returned else "100%"
    exclusivity = [heading("Exclusivity"), numbered(1, "The Customer buys the Services from nobody else.")]
    return write(
        path,
        p(r("Services agreement", "<w:b/>")),
        "Harbour Ltd (the “Supplier”) and Quay plc (the “Customer”) agree as follows.",
        heading("Definitions"),
        numbered(1, "“Services” means the support in Schedule 1, and “Fees” means its price."),
        *(exclusivity if returned else []),
        heading("Payment"),
        numbered(1, f"The Customer pays the Fees within thirty ({20 if returned else 30}) days.", note(1)),
        heading("Liability"),
        numbered(1, "The Supplier’s liability is capped at ", cap, " of the Fees, except for:"),
        numbered(2, "fraud; and"),
        numbered(2, "death or personal injury."),
        heading("Term"),
        numbered(1, "Section 2 (Payment) and Section 3 (Liability) survive, and Section 3.1(a) cannot be waived."),
        p(r("Schedule 1", "<w:b/>")),
        table(row("Service", "Price"), row("Support", "1,500" if returned else "1,200")),
        "Signed in duplicate.",
        header="Draft of 9 March" if returned else "Draft of 2 March",
        footnotes=["From the date of the invoice."],
        comments=["Our insurers require this."] if returned else (),
        levels=LEVELS,
    )


def test_a_returned_contract_is_compared_audited_renumbered_and_cleaned(agent, folder):
    sent, returned = contract(folder / "sent.docx", False), contract(folder / "returned.docx", True)
    path = shutil.copyfile(sent, folder / "comparison.docx")
    hidden = agent.read(returned, "compare", other=str(sent), untracked=True)
    assert hidden["untracked_count"] == 5

    # The typed references are renumbered in the same call, which knows what they meant before.
    compare = {"op": "redline", "revised": str(returned), "author": "Counterparty"}
    preview = agent.preview(path, compare)
    stale = [
        (each["shows"], each["target"]) for each in preview.data["warnings"] if each["kind"] == "cross_reference_stale"
    ]
    assert stale == [("Section 2", "3"), ("Section 3", "4"), ("Section 3.1(a)", "4.1(a)")]
    agent.call("office_edit", plan=preview.plan).succeeded()
    assert resolved(path.read_bytes(), accept=True) == resolved(returned.read_bytes(), accept=True)
    assert resolved(path.read_bytes(), accept=False) == resolved(sent.read_bytes(), accept=False)
    assert marked_words(path.read_bytes()) == 19
    findings = [(each["kind"], each["clause"], each["text"]) for each in agent.read(path, "audit")["findings"]]
    assert findings == [
        ("reference_missing", "5.1", "3.1(a)"),
        ("reference_stale", "5.1", "2"),
        ("reference_stale", "5.1", "3"),
        ("amount_mismatch", "3.1", "thirty (20)"),
    ]

    agent.undo(path)
    agent.edit(path, compare, {"op": "update_cross_references", "typed": True, "author": "Us"})
    (period,) = agent.read(path, "find", find="thirty")["matches"]
    agent.edit(
        path,
        {"op": "reject_changes", "paragraph": period["paragraph"]},
        {"op": "convert_references_to_fields", "author": "Us"},
    )
    assert agent.read(path, "audit")["findings"] == []
    assert {each["author"] for each in agent.read(path, "changes")["changes"]} == {"Counterparty", "Us"}

    clean = folder / "for signature.docx"
    agent.call("office_export", document=path, target=clean, options={"clean": True}).succeeded()
    texts = read(clean)["markup"]
    assert "The Customer pays the Fees within thirty (30) days." in texts
    assert "Section 3 (Payment) and Section 4 (Liability) survive, and Section 4.1(a) cannot be waived." in texts
    assert [each.get("clause") for each in agent.read(clean, "text")["paragraphs"][10:12]] == ["4.1(a)", "4.1(b)"]
    assert docx.Document(clean).tables[0].cell(1, 1).text == "1,500"
    everything = b"".join(parts_of(clean.read_bytes()).values())
    assert not [
        each for each in (b"Counterparty", b"insurers", b"<w:ins ", b"<w:del ", b"100% of") if each in everything
    ]
    for result in (path, clean):
        assert not new_findings(sent.read_bytes(), result.read_bytes())
