"""The French counterparts of the English lists that mention heads and mention pairs use."""

from .english import by_word, word_set

PRONOUN_KINDS = by_word(
    speaker="je j' me m' moi moi-même nous nous-mêmes",
    hearer="tu te t' toi toi-même vous vous-même vous-mêmes",
    personal="il ils elle elles le la l' les lui leur eux lui-même elle-même eux-mêmes elles-mêmes",
    relative="qui que qu' dont où lequel laquelle lesquels lesquelles auquel auxquels duquel",
)
DEFINITENESS = by_word(
    definite="le la l' les au aux mon ma mes ton ta tes son sa ses notre nos votre vos leur leurs",
    demonstrative="ce cet cette ces c' ça cela ceci celui celle ceux celles",
    indefinite="un une des quelques plusieurs certains certaines",
)
MODIFIER_OPENERS = word_set(
    ", ( : ; à au aux avec chez d' d’ dans de des dont du en et ou où par pour qu' qu’ que qui sans sous sur"
)
