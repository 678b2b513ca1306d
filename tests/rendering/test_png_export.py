"""A page, a slide or a range, exported as a picture."""

from PIL import Image

RED = "#FF0000"


def test_the_picture_is_of_the_place_that_was_named(agent, folder):
    def has_red(document, name, **options):
        agent.call("office_export", document=document, target=folder / name, options=options).succeeded()
        with Image.open(folder / name) as picture:
            assert picture.format == "PNG"
            return (255, 0, 0) in {colour for _, colour in picture.convert("RGB").getcolors(2**24)}

    book, deck, report = (agent.create(folder / name) for name in ("a.xlsx", "a.pptx", "a.docx"))
    agent.edit(book, {"op": "format_range", "range": "Sheet1!H9", "fill_color": RED})
    agent.edit(deck, {"op": "add_slide"}, {"op": "add_slide"}, {"op": "set_background", "slide": 2, "color": RED})
    agent.edit(
        report,
        {"op": "insert_paragraphs", "text": "One\nTwo"},
        {"op": "format_text", "find": "Two", "font_color": RED, "font_size": 72},
        {"op": "insert_break", "after": "One"},
    )
    for document, red, plain in (
        (book, {"range": "Sheet1!G8:I10"}, {"range": "Sheet1!A1:C3"}),
        (deck, {"slide": 2}, {"slide": 1}),
        (report, {"page": 2}, {"page": 1}),
    ):
        assert has_red(document, f"red{document.suffix}.png", **red)
        assert not has_red(document, f"plain{document.suffix}.png", **plain)
