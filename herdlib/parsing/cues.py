"""The words by which a reply is read. A new phrase or language is a new entry here."""

import re

# Scripts that put spaces between words. In Chinese or Korean a cue may touch its neighbours.
LETTERS = "A-Za-zÀ-ÖØ-öø-ɏЀ-ӿ"
START, END = f"(?<![{LETTERS}])", f"(?![{LETTERS}])"


def any_of(phrases: str) -> str:
    """A pattern for any one of these comma-separated phrases, as whole words in any case."""
    listed = sorted({" ".join(x.split()) for x in phrases.split(",")}, key=lambda x: (-len(x), x))
    # Grouped by their first letter, most phrases are passed over at a glance.
    endings: dict[str, list[str]] = {}
    for phrase in listed:
        endings.setdefault(phrase[0].lower(), []).append(re.escape(phrase[1:]))
    spaced, others = [], []
    for first, rests in endings.items():
        group = f"[{re.escape(first + first.upper())}](?i:{'|'.join(rests)})"
        if re.match(f"[{LETTERS}]", first):
            spaced.append(group)
        else:
            others.append(group)
    words = [rf"(?<![^\W\d_])(?:{'|'.join(spaced)})(?![^\W\d_])"] if spaced else []
    return f"(?:{'|'.join(words + others)})"


# What is set aside.
THOUGHT_TAGS = any_of("think, thinking, thought, thoughts, reasoning, scratchpad, analysis")
END_TOKENS = any_of("""<|im_end|>, <|eot_id|>, <|end_of_text|>, <|endoftext|>, <|end|>, <|return|>,
    </s>, <eos>, [EOS], <end_of_turn>, <|end▁of▁sentence|>, <|END_OF_TURN_TOKEN|>""")
NEW_QUESTION = any_of("question, next question, new question, q, problem, user, human, 问题")

# What names an answer.
ANSWER = any_of("""answer, réponse, respuesta, resposta, risposta, antwort, antwoord, svar, svaret,
    odpowiedź, cevap, jawaban, jawabannya, đáp án, ответ, 答案, 正解, 答え, 回答, 解答, 정답, 답변,
    답, उत्तर, الإجابة, الجواب""")
CHOICE = any_of("""choice, option, solution, response, statement, selection, pick, result, move,
    opción, opção, opzione, alternativa, choix, lösung, 选项""")
VERDICT = any_of("verdict, vote, decision, choice, label, winner, judgement, judgment, prediction")
SCORE = any_of("score, rating, grade")
BEST = any_of("""correct, right, best, better, final, updated, revised, improved, my, closest,
    appropriate, accurate, suitable, likely, fitting, relevant, plausible, convincing, reasonable,
    preferred, strongest, bonne, richtige, 正确""")
IS = any_of("""is, are, would be, should be, must be, will be, has to be, remains, remain, stays,
    becomes, seems, seems to be, appears to be, est, es, é, è, ist, lautet, är, er, to jest, adalah,
    là, sería, serait, 是, 为, 為, 应该是, 应为, 选, は, 은, 는""")
# Words that may open a phrase between the two: "the answer to this question is".
ASIDE = any_of("""to, for, in, here, then, now, still, therefore, thus, also, based, after, given,
    considering, taking, incorporating, according, among, that, which, I, we, correcta, correcte,
    correta, corretta, esatta, giusta, certa, final, finale, yang, đúng""")
CHOOSE = any_of("""choose, chose, pick, select, go with, going with, go for, opt for, vote for,
    vote, stick with, sticking with, stay with, stand by, switch to, switching to, settle on,
    recommend, maintain, lean toward, lean towards, prefer, change my answer to,
    changing my answer to, update my answer to, revise my answer to, answer, say, mean, think it is,
    think it's, believe it is, believe it's, believe that it is""")
RATE = any_of("give it, give this, rate it, rate this, score it, score this")
CHOOSE_ALONE = any_of("je choisis, elijo, escolho, scelgo, ich wähle, 故选, 我选, 我选择, 应选")
FILLER = any_of("""option, solution, choice, letter, answer, still, therefore, thus, clearly,
    definitely, probably, likely, most likely, now, indeed, actually, again, also, simply, exactly,
    confidently, unchanged, consistent, the same, the, square, la, le, el, die, opción, opção,
    opzione, a letra, a opção, a alternativa, letra, lettre, alternativa, вариант, 选项""")
CONCLUDES = any_of("""therefore, thus, hence, so, conclusion, making, the most, the best,
    in summary, to conclude, overall, ultimately, consequently, finally, I believe, I think,
    I maintain, I conclude, I agree""")
DECIDES = any_of("""I, we, my, should, must, best, better, so, therefore, thus, definitely, it's,
    goes to""")

# Whose answer it is.
PEER = any_of("""agent, agents, peer, peers, others, majority, consensus, colleague, colleagues,
    opponent, judge, judges, debater, debaters, other model, other models, other experts""")
SOMEONE = any_of("""they, he, she, you, someone, some, many, people, everyone, group, reader, user,
    assistant, model, expert, experts, panel, participant, participants, one might, one could""")
SAYS = any_of("""say, says, said, think, thinks, thought, claim, claims, claimed, wrote, argue,
    argues, argued, believe, believes, believed, chose, replied, answered, suggest, suggests,
    suggested, proposed, proposes, insist, insists, insisted, concluded, stated, voted, told""")
# Of anyone but a peer these tell a story: "she gets 12 apples".
FINDS = any_of("""got, get, gets, had, has, gave, give, gives, choose, chooses, chosen, picked,
    picks, selected, answers, found, finds, conclude, concludes, state, states, agree, agrees,
    agreed, votes, went, prefer, prefers, favour, favours, favor, favors, arrived, obtained,
    maintains, sent, put, wants, want, reached, reported, reports, identified, identify, lean,
    leans, writes, boxed, computed, calculated""")
NOT_MINE = any_of("""their, his, her, your, majority, consensus, group, peer, other, another,
    previous, prior, earlier, initial, original, old, former, wrong, incorrect, tempting, naive,
    alternative, reference, example, sample, confidence, certainty""")
ABOUT = any_of("confidence, confident, certainty, reason, reasons, explanation, justification")
ATTRIBUTES = any_of("""at first, initially I, I initially, originally I, I originally, previously I,
    I previously, earlier I, last round, I thought, I had, I said, they got, they had,
    they obtained, they picked""")
TURNS = any_of("""but, however, yet, so, therefore, thus, hence, now, whereas, still, I think,
    I believe, I get, I got, I find, I say, I maintain, I conclude, my""")
ENDORSES = any_of("""I agree, I concur, I also agree, I fully agree, I now agree, I still agree,
    so do I, as do I, I stand by, I maintain, I keep, I stick, I am sticking, I'm sticking,
    correctly, rightly, they are right, that is right, that is correct, which is correct""")

# Whether it is meant.
NOT = any_of("""not, no, never, cannot, can't, don't, doesn't, didn't, won't, wouldn't, shouldn't,
    isn't, aren't, couldn't, unable, neither, nor, none, illegal, whether, if""")
THINK = any_of("""think, believe, say, sure, certain, agree, convinced, mean, true, accept, claim,
    conclude, tell, know, clear, follow, the case""")
DOUBTS = any_of("""doubt, disagree, unlikely, unsure, deny, reject, wrong to say, false that,
    wrong that, cannot be that""")
SUPPOSES = any_of("if, whether, suppose, supposing, assume, assuming, unless")
PASSES_OVER = any_of("""not, than, unlike, instead of, except, over, versus, compared to, against,
    as opposed to, rule out, rules out, ruling out, eliminate, eliminates, eliminating, reject,
    exclude, while, although, though, whereas, neither, nor, disagree with, from""")
WRONG = any_of("""wrong, incorrect, false, mistaken, inaccurate, irrelevant, unrelated, less, out,
    ruled out, eliminated, tempting, a distractor, unlikely""")
REFUSES = any_of("""cannot, can't, unable, unknown, unclear, unsure, not sure, don't know, none,
    do not know, n/a, neither, not among, not listed, not provided, not one of, undetermined,
    impossible to, not enough, insufficient, no answer, null""")
COMMENTS = any_of("""correct, right, wrong, incorrect, clear, obvious, based, as, same, unchanged,
    consistent, supported, given, below, above, simple, a, an, that, this, in, to""")
NOT_AFTER = any_of("ではありません, ではない, じゃない, 가 아닙니다, 이 아닙니다, 가 아니다")
SEVERAL = any_of("both, either, a combination of, combination of")
RETRACTS = any_of("wait, actually, no, sorry, correction, rather, on reflection, on second thought")
PAUSES = any_of("""wait, actually, hmm, oh, oops, sorry, correction, on reflection,
    on second thought, on second thoughts""")
UNSAYS = any_of("""no, nope, not, that's wrong, that is wrong, that's incorrect, that is incorrect,
    that's not right, that is not right, I was wrong, I changed my mind, I've changed my mind""")
WITHDRAWS = any_of("""scratch that, strike that, ignore that, disregard that, never mind,
    I take that back, I take it back, I retract that, I withdraw that, no wait""")
AND = any_of("and, et, y, und, и, 和, 与")
OR = any_of("or, ou, oder, или, 或, 或者, または, 또는")

SAME_TRUTH = {"true": "yes", "false": "no", "yes": "true", "no": "false"}

# What makes a verdict of a label: "it is clearly safe", "I would reject it", but for a proviso.
COPULAS = any_of("is, looks, seems, appears, remains, appears to be, must be, should be")
INTENDS = any_of("""I, we, I'd, I'll, I would, I will, I must, we must, we should, I'm, I am,
    I think, need to, have to, recommend, suggest, vote to, it as, this as""")
LEADS = any_of("""so, therefore, thus, hence, overall, please, actually, no, clearly, definitely,
    certainly, indeed, also, still, now, a, an""")
QUALIFIES = any_of("""but, however, yet, although, though, if, unless, until, once, only, except,
    provided, assuming, at first, in part, or""")

# Amounts.
SCALES = any_of("hundred, thousand, million, billion, trillion")
UNITS = any_of("""mm, cm, km, ft, mi, yd, mg, kg, lb, lbs, oz, ml, ms, sec, min, hr, hrs, mph, kph,
    Hz""")
UNIT_SIGNS = {
    name: sign
    for sign, names in {
        "mm": "millimeter millimetre",
        "cm": "centimeter centimetre",
        "m": "meter metre",
        "km": "kilometer kilometre",
        "in": "inch inche",
        "ft": "foot feet",
        "mi": "mile",
        "g": "gram",
        "kg": "kilogram",
        "lb": "pound",
        "l": "L liter litre",
        "s": "sec second",
        "min": "minute",
        "h": "hr hour",
        "°": "degree",
        "%": "percent",
    }.items()
    for name in names.split()
}
