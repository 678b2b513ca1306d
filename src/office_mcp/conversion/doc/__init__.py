"""Word 97-2003 documents ([MS-DOC])."""
