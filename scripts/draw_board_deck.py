"""Make the board deck of tests/jobs and save its contact sheet for the manual. It needs LibreOffice."""

import base64
import io
import sys
import tempfile
from pathlib import Path

from anyio.from_thread import start_blocking_portal
from PIL import Image

ROOT = Path(__file__).parents[1]
PICTURE = ROOT / "docs/powerpoint/board-deck.png"


def main() -> None:
    sys.path.insert(0, str(ROOT))
    from tests.jobs.board_deck import make_deck
    from tests.support.agent import connected

    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryDirectory() as state:
        environment = {"OFFICE_MCP_ALLOWED_ROOTS": folder, "OFFICE_MCP_STATE_DIR": state}
        with start_blocking_portal() as portal, connected(portal, environment) as agent:
            make_deck(agent, deck := Path(folder, "board.pptx"))
            reply = agent.call("office_render", document=deck, options={"width": 1600}).succeeded()
    drawn = next(block for block in reply.result.content if block.type == "image")
    sheet = Image.open(io.BytesIO(base64.b64decode(drawn.data))).convert("RGB")
    sheet.quantize(method=Image.Quantize.FASTOCTREE).save(PICTURE, optimize=True)


if __name__ == "__main__":
    main()
