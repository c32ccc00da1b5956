"""The pronouns and determiners of English and French. Other languages rely on their tags alone."""


def _by_word(**kinds: str) -> dict[str, str]:
    return {word: kind for kind, words in kinds.items() for word in words.split()}


PRONOUNS = {
    "en": _by_word(
        speaker="i me my mine myself we us our ours ourselves",
        hearer="you your yours yourself yourselves",
        personal="he him his himself she her hers herself it its itself they them their theirs themselves",
        relative="who whom whose which",
    ),
    "fr": _by_word(
        speaker="je j' me m' moi moi-même nous nous-mêmes",
        hearer="tu te t' toi toi-même vous vous-même vous-mêmes",
        personal="il ils elle elles le la l' les lui leur eux lui-même elle-même eux-mêmes elles-mêmes",
        relative="qui que qu' dont où lequel laquelle lesquels lesquelles auquel auxquels duquel",
    ),
}

DETERMINERS = {
    "en": _by_word(
        definite="the my your his her its our their",
        demonstrative="this that these those",
        indefinite="a an some any another many several",
    ),
    "fr": _by_word(
        definite="le la l' les au aux mon ma mes ton ta tes son sa ses notre nos votre vos leur leurs",
        demonstrative="ce cet cette ces c' ça cela ceci celui celle ceux celles",
        indefinite="un une des quelques plusieurs certains certaines",
    ),
}
