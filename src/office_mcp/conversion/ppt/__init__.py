"""PowerPoint 97-2003 decks ([MS-PPT])."""
