"""The view of embedded pictures."""

from office_mcp.model.pictures import EmbeddedPicturesView


class PicturesView(EmbeddedPicturesView):
    """The embedded pictures, numbered. Given a `picture`, office_render shows it and office_export saves it."""

    view = "embedded_pictures"
    app = "word"
