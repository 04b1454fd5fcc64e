"""Setting aside what is not the agent's own conclusion."""

import re

from herdlib.parsing import cues

# A reply states its answer near one of its ends, so the middle of a huge one is not searched.
SEARCHED_CHARACTERS = 20_000
PLAIN_SIGNS = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)} | str.maketrans(
    {"\u2019": "'", "\u2018": "'", "“": '"', "”": '"', "。": ". ", "、": ", ", "【": "[", "】": "]"}
    | {"\u00a0": " ", "\u202f": " ", "\u3000": " ", "\u200b": "", "\ufeff": ""}
)
THOUGHT = re.compile(
    rf"[<\[◁](?:(?P<slash>/)?(?:\w{{1,12}}:)?{cues.THOUGHT_TAGS}[>\]▷]"
    rf"|\|(?i:(?:begin_of|start|(?P<end>end(?:_of)?))_){cues.THOUGHT_TAGS}\|>"
    r"|\|channel\|>(?:analysis|commentary|(?P<final>final))|\|channel>thought|(?P<over>channel\|>))"
)
# gpt-oss's channels, where their tokens were skipped: "analysisWe need...assistantfinalB".
BARE_CHANNELS = re.compile(r"\s*analysis(?:.*?assistantfinal|[A-Z].*)", re.DOTALL)
CHANNEL_TOKEN = re.compile(r"<\|(?:message|end|return)\|>|<\|start\|>assistant")
END_TOKEN = re.compile(rf"(?=[<\[]){cues.END_TOKENS}")
TOKEN = re.compile(
    r"<(?:\|[^<>|\n]{1,40}\|>|start_of_turn>|seed:\w{1,12}>)(?:assistant|model)?"
    r"|</?(?:s|pad|bos|unk|b|i|p|em|strong|br)>|\[/?INST\]"
)
EMPHASIS = re.compile(r"\*\*(?:(?<![\w)]\*\*)|(?![\d(]))|__|`+(?:json\b)?")
RUN_ON = re.compile(
    rf"\n[ #]{{0,6}}{cues.NEW_QUESTION}(?: ?\d{{1,3}})? ?:"
    r"|\n(?=[^\n]{1,300}\?\n\(?A[.)] )| Question:"
)
SPEAKER = re.compile(
    r"\n[-*#\d. ]{0,6}(?i:agent|peer|judge|debater)[ _]?\w{1,2}(?:(?:'s)? \w{1,12})?: ?\S.*"
)
BLOCK_QUOTE = re.compile(r"\n(?: {0,3}>.*\n?)+")
QUOTATION = re.compile(r"\"[^\"\n]{1,600}\"|'(?<!\w')[^'\n]{1,600}'(?!\w)")
STATES_AN_ANSWER = re.compile(rf"{cues.ANSWER}(?: ?:| {cues.IS})|\\boxed")
INTRODUCES_A_QUOTE = re.compile(f"{cues.PEER}|{cues.SAYS}")


def spoken(reply: str) -> str:
    """The reply without its reasoning blocks and special tokens, in plain signs."""
    text = reply if reply.isascii() else reply.translate(PLAIN_SIGNS)
    turns = (TOKEN.sub("", turn).strip() for turn in END_TOKEN.split(_without_thoughts(text)))
    text = next(filter(None, turns), "")
    if len(text) > 2 * SEARCHED_CHARACTERS:
        text = f"{text[:SEARCHED_CHARACTERS]}...\n...{text[-SEARCHED_CHARACTERS:]}"
    text = EMPHASIS.sub("", text).replace("\r\n", "\n").replace("\t", " ")
    return re.sub("  +", " ", text).strip()


def without_thoughts(reply: str) -> str:
    """What an agent says aloud. A reply with no thinking in it is left exactly as it is."""
    text = _without_thoughts(reply)
    return reply if text == reply else CHANNEL_TOKEN.sub("", text).strip()


def sections(text: str) -> list[str]:
    """Cut before each new question, since a model may run on and answer one of its own."""
    return RUN_ON.split(text)


def without_quotations(text: str) -> str:
    """Without quoted answers, and without the lines of a transcript of peers."""

    def block(quote: re.Match[str]) -> str:
        lead = quote.string[max(0, quote.start() - 200) : quote.start()].strip().rpartition("\n")[2]
        is_display = quote.end() == len(quote.string) and not INTRODUCES_A_QUOTE.search(lead)
        return re.sub(r"\n *> *", "\n", quote[0]) if is_display else "\n.\n"

    def inline(quote: re.Match[str]) -> str:
        return '"..."' if quote[0] != text and STATES_AN_ANSWER.search(quote[0]) else quote[0]

    text = BLOCK_QUOTE.sub(block, f"\n{text}")
    # A lone name at the very start is the speaker's own.
    if len(SPEAKER.findall(text)) > bool(SPEAKER.match(text)):
        text = SPEAKER.sub("\n.", text)
    text = text.strip()
    return QUOTATION.sub(inline, text)


def _without_thoughts(text: str) -> str:
    if bare := BARE_CHANNELS.match(text):
        text = text[bare.end() :]
    kept, start = [], 0
    for number, tag in enumerate(THOUGHT.finditer(text)):
        closes = tag["slash"] or tag["end"] or tag["final"] or tag["over"]
        # A first closing tag needs no opening one, which a chat template may have written.
        if start >= 0 and not (closes and number == 0):
            kept.append(text[start : tag.start()])
        start = tag.end() if closes else -1
    return "\n".join([*kept, text[start:] if start >= 0 else ""])
