"""Text that can be saved, printed and sent."""


def well_formed(text: str) -> str:
    """With U+FFFD in place of each lone surrogate (half an emoji), which UTF-8 cannot encode."""
    if text.isascii():
        return text
    return text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")
