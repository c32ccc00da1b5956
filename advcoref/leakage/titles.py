"""Words that stand beside a person's name, or in its place, and are not one."""

from ..data import name_spans
from .spelling import Gender, word_set

GENDERED_TITLES: dict[Gender, frozenset[str]] = {
    "female": word_set(
        """mrs ms miss missus madam madame mme mlle mademoiselle dame lady queen princess duchess countess
        baroness empress aunt auntie sister mother mom mum mama mamma grandma granny frau senora signora"""
    ),
    "male": word_set(
        """mr mister monsieur sir lord king prince duke count baron viscount marquis emperor tsar czar sultan
        sheikh pope uncle brother father dad daddy papa grandpa herr senor signor squire master"""
    ),
}
# A lone name is a surname after these, and a first name after those.
SURNAME_TITLES = word_set("mr mrs ms mister dr doctor prof professor president senator judge justice")
FIRST_NAME_TITLES = word_set("sir dame king queen prince princess pope saint st aunt auntie uncle")
_OFFICES = word_set(
    """administrator appellant appellee chair constable counsel dear defendant former misses petitioner
    plaintiff rector regent respondent spokesman spokeswoman the"""
)
# In a name that is already labelled, Don, Earl and Young are more often names than titles.
TITLES = name_spans.TITLES.union(*GENDERED_TITLES.values(), FIRST_NAME_TITLES, _OFFICES) - word_set(
    "don earl young"
)
# Titles that people also bear as surnames, as Dr. King does.
ALSO_SURNAMES = word_set("baron bishop duke king little lord major pope prince")

DEMONYMS = word_set(
    """african american arab asian australian austrian belgian brazilian british briton canadian catholic
    chinese cuban czech danish democrat dutch dutchman egyptian english englishman englishwoman european
    filipino french frenchman frenchwoman german greek hispanic hungarian indian iranian iraqi irish irishman
    israeli italian japanese jew jewish korean latino mexican muslim native nigerian norwegian pakistani
    palestinian persian polish portuguese protestant republican russian scotsman scottish soviet spaniard
    spanish swede swedish syrian turk turkish ukrainian vietnamese welsh welshman yankee"""
)
