"""Every English word list. Words are in lower case unless their case matters."""

from typing import Literal

from .lists import Language

Gender = Literal["male", "female"]


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


def word_pairs(pairs: str) -> dict[str, str]:
    return dict(pair.split(">") for pair in pairs.split())


def by_word(**kinds: str) -> dict[str, str]:
    return {word: kind for kind, words in kinds.items() for word in words.split()}


# Pronouns and other function words

GENDERED_PRONOUNS: dict[Gender, frozenset[str]] = {
    "female": word_set("she her hers herself"),
    "male": word_set("he him his himself"),
}
PRONOUN_GENDERS = {word: gender for gender, words in GENDERED_PRONOUNS.items() for word in words}
MONTHS = word_set("january february march april may june july august september october november december")
POSSESSIVE_PRONOUNS = word_set("his hers its their theirs")
THIRD_PERSON = POSSESSIVE_PRONOUNS | word_set("he him she her it they them")
PRONOUNS = THIRD_PERSON | word_set(
    "i me my mine we us our ours you your yours this that these those who whom whose which there here "
    "myself ourselves yourself yourselves himself herself itself themselves themself"
)
DETERMINERS = word_set("a an the this that these those some my our your his her its their")
# "her" is an object before these, and a possessive before any other word.
AFTER_OBJECT = (PRONOUNS | DETERMINERS) | word_set(
    "about after again against alone and any anything around as at away because before behind but by down "
    "during enough everything for from how if in into is nor not nothing now of off on once onto or out over "
    "since so something than then through to today tomorrow too twice under until up was what when where "
    "whether while why with without yesterday yet"
)
# Frequent in English, and no word of its neighbours, as "he", "was" and "in" are.
ONLY_ENGLISH = word_set("the and she his him that with they it you this from were their would said which")
CONTRACTIONS = {"'re": " are", "'ve": " have", "'ll": " will"}
SUBJECTS = word_set("i you he she it we they who")
AUXILIARIES = word_set(
    """am is are was were be been being has have had do does did will would shall should can could may might
    must"""
)
IRREGULAR_PAST = word_set(
    """ate became began bought broke brought built came caught chose drove fell felt flew fought found gave
    got grew heard held kept knew led left lost made meant met paid ran rose said sang sat saw sent sold
    spent spoke stood struck swam taught thought threw told took went won wore wrote"""
)
# These take an object and then a bare verb, as in "let her go".
BEFORE_BARE_VERB = word_set(
    "let lets letting make makes made making help helps helped see saw seen hear heard watch watched"
)
BARE_VERBS = word_set(
    """be become come cry do eat fall feel find finish get give go have keep know laugh learn leave live look
    make play run say see sing sit sleep speak stay stop take talk tell think try understand wait walk want
    win write"""
)
GIVING = word_set("give gives gave given giving")
AFTER_GIFT = DETERMINERS | word_set("to up away back")
AFTER_POSSESSIVE = word_set("own first last final best")
BEFORE_TWO_OBJECTS = word_set(
    """send sends sent show shows showed shown tell tells told offer offered ask asked call calls called name
    named bring brought hand handed teach taught buy bought make makes made"""
)
BEFORE_HOME = word_set("take takes took taking bring brought send sent drive drove walk walked")
TIME_MODIFIERS = word_set("last next every each one all")
TIMES = word_set(
    """day week month year time night morning afternoon evening weekend spring summer autumn fall winter
    monday tuesday wednesday thursday friday saturday sunday"""
)
CLITICS = word_set("'s 're 've 'll 'd 'm n't ’s ’re ’ve ’ll ’d ’m n’t")
POSSESSIVE_MARKS = word_set("'s ’s")
PRONOUN_CLASSES = by_word(
    i="i me my mine myself",
    we="we us our ours ourselves",
    you="you your yours yourself yourselves",
    it="it its itself",
    they="they them their theirs themselves",
)
NOUN_OPENERS = word_set("a an the this these")

# Names, and the words that stand beside one or in its place

# Offices and ranks that nobody bears as a surname, and those that some do.
OFFICES = word_set(
    """admiral agent alderman ambassador archbishop archdeacon archduke attorney aunt auntie baroness
    brother capt captain chair chairman chancellor chief citizen coach col colonel commander
    commissioner commodore comrade comte comtesse congressman congresswoman corporal councillor countess
    cousin czar dame deputy detective director doctor doña dr duchess emperor empress envoy esq esquire
    excellency father frau fräulein gen general gov governor grandfather grandma grandmother grandpa
    herr highness hon honor honorable honour honourable imam inspector leader lieutenant lt ma'am madam
    madame mademoiselle maestro majesty mayor member messrs minister miss missis missus mister mistress
    mlle mme monsieur mother mr mrs ms officer pastor premier president prime princess prof professor
    rabbi rep representative rev reverend saint secretary sen senator señor señora sergeant sgt sheriff
    signor signora sir sister solicitor speaker st tsar uncle vice vicomte viscount widow"""
)
RANKS = OFFICES | word_set(
    """abbot baron bishop cardinal count deacon duke earl farmer judge justice king lady little lord
    major marquess marquis master old poor pope prince queen sheikh squire sultan young"""
)
NOT_NAMES = word_set("almighty dad daddy god ma mama mamma mom mommy mum pa papa providence")
# A place with one of these at either end is not a GPE.
PLACE_KINDS = {
    **dict.fromkeys(
        word_set(
            """airport avenue boulevard bridge building castle cathedral center centre church hall hotel
    mosque museum palace road square stadium station street temple terminal theater theatre tower"""
        ),
        "FAC",
    ),
    **dict.fromkeys(("coast", "desert", "mount", "mountains", "ocean", "river", "sea"), "LOC"),
}
ARTICLES = ("the", "a", "an")
PARTICLES = word_set("- al bin da de del della der di du ibn la le van von")
NAME_DETERMINERS = (*ARTICLES, "this", "that", "my", "our", "his", "her")
GENDERED_TITLES: dict[Gender, frozenset[str]] = {
    "female": word_set(
        """mrs ms miss missus madam madame mme mlle mademoiselle dame lady queen princess duchess countess
    baroness empress aunt auntie sister mother mom mum mama mamma grandma granny frau senora signora"""
    ),
    "male": word_set(
        """mr mister monsieur sir lord king prince duke count baron viscount marquis emperor tsar czar
    sultan sheikh pope uncle brother father dad daddy papa grandpa herr senor signor squire master"""
    ),
}
# A lone name is a surname after these, and a first name after those.
SURNAME_TITLES = word_set("mr mrs ms mister dr doctor prof professor president senator judge justice")
FIRST_NAME_TITLES = word_set("sir dame king queen prince princess pope saint st aunt auntie uncle")
_ROLES = word_set(
    """administrator appellant appellee chair constable counsel dear defendant former misses petitioner
    plaintiff rector regent respondent spokesman spokeswoman the"""
)
# In a name that is already labelled, Don, Earl and Young are more often names than titles.
TITLES = RANKS.union(*GENDERED_TITLES.values(), FIRST_NAME_TITLES, _ROLES) - word_set("don earl young")
# Titles that people also bear as surnames, as Dr. King does.
ALSO_SURNAMES = word_set("baron bishop duke king little lord major pope prince")
DEMONYMS = word_set(
    """african american arab asian australian austrian belgian brazilian british briton canadian
    catholic chinese cuban czech danish democrat dutch dutchman egyptian english englishman englishwoman
    european filipino french frenchman frenchwoman german greek hispanic hungarian indian iranian iraqi
    irish irishman israeli italian japanese jew jewish korean latino mexican muslim native nigerian
    norwegian pakistani palestinian persian polish portuguese protestant republican russian scotsman
    scottish soviet spaniard spanish swede swedish syrian turk turkish ukrainian vietnamese welsh
    welshman yankee"""
)
TITLES_BEFORE_OF = TITLES | word_set("earl dean defender founder guardian keeper protector")
DEPUTIES = word_set("acting assistant assoc associate asst")
NEVER_NAMES = word_set("allah anonymous christ jr sr junior senior esq phd and or of it you we they").union(
    *GENDERED_PRONOUNS.values(), NOT_NAMES - {"ma"}
)
SURNAME_PARTICLES = word_set("da de des di du la von")  # no first name, even with a capital
# The usual nicknames that don't begin as the name does.
NICKNAMES = word_set(
    """becky bess beth betsy betty bill billy bob bobby dick drew fanny liz lizzie lizzy ned nell nellie
    peggy polly ted teddy tony"""
)
BEFORE_MONTHS = ("in", "of", "on", "since", "until", "from", "last", "early", "late")
BEFORE_DATES = word_set("in since until till during through last next early late mid every each this of by")
# A word that opens a sentence before one of these is no name: "Will he", "Mark my words".
AFTER_OPENING_VERB = (SUBJECTS - {"who", "i"}) | (DETERMINERS - {"the"}) | word_set("me us him them there")
# Names of people and places that are ordinary words too. A large corpus shows more of them.
NAMES_AND_WORDS = MONTHS | word_set(
    """amber angel archer art august autumn baker ball banks barber bath bell berry best bill bird bishop
    black bob bond booth brook brooks brown buck bud buffalo burns bush butler candy cannon carol carpenter
    case cash chance chase cherry chip christian church clay cliff cook crane cross crystal daisy dale dawn
    day dean don drew earl english faith farmer field fields fish fisher ford forest foster fox frank french
    frost gates gay gene glass golden good grace graham grant gray green grey guy hall hardy harmony hazel
    heather hill holly hood hope house hunt hunter independence iris ivy jack jade joy key knight lamb lane
    liberty lily little long love low mark marsh mason max miles mills mobile moody moon moss nice nick noble
    normal olive orange page park pat patience pearl penny peppers pierce pope porter post potter power powers
    price rich rice ray read reading reed rob robin rock rod rose ruby rush rusty sandy savage sharp shepherd
    short singer small snow spring split stern stone storm street strong sue summer swift turner violet wade
    walker wall walls ward warren waters weeks wells west white will winter wise wolf wood woods young"""
)
INFLECTIONS = ("s", "es", "ed", "d", "er", "ly", "y")

# Places

# The last word of `Orange County` says what the place is, and is no part of its name.
DESIGNATORS = (
    dict.fromkeys(("city", "town"), "city")
    | dict.fromkeys(("county", "district", "parish"), "ADM2")
    | dict.fromkeys(("state", "province", "region", "prefecture", "oblast", "territory"), "ADM1")
)
# Countries and lands as people call them, which the lists lack or know only as a town or a division.
LANDS = word_set(
    """America Americas Arabia Bohemia Britain Burma Ceylon Congo Czech_Republic England Great_Britain
    Holland Korea Macedonia Northern_Ireland Palestine Persia Prussia Scotland Siam Soviet_Union States
    Swaziland Turkey UK US USA USSR Vatican Wales"""
)
NOT_A_PLACE_ALONE = word_set(
    """atlantic bay capital center central centre chinatown city coast college downtown earth east
    eastern enterprise federal gulf heaven hell island islands lake lakes lakeshore mars metro midtown
    moon north northeast northern northwest pacific paradise park republic river south southeast
    southern southwest street sun union university uptown valley venus village west western"""
)

# Perturbations

# A pronoun's forms: subject, object, determiner, possessive and reflexive.
Paradigm = tuple[str, ...]
PARADIGMS: dict[Gender, Paradigm] = {
    "female": ("she", "her", "her", "hers", "herself"),
    "male": ("he", "him", "his", "his", "himself"),
}
THEY: Paradigm = ("they", "them", "their", "theirs", "themself")
NEOPRONOUNS: dict[str, tuple[Paradigm, ...]] = {  # those that tests use are kept out of training
    "evaluation": (("xe", "xem", "xyr", "xyrs", "xemself"), ("ze", "hir", "hir", "hirs", "hirself")),
    "training": (
        ("ey", "em", "eir", "eirs", "emself"),
        ("fae", "faer", "faer", "faers", "faerself"),
        ("ve", "ver", "vis", "vis", "verself"),
    ),
}
# No noun phrase goes on with one of these, so "his" stands alone before them.
AFTER_POSSESSIVE_PRONOUN = (PRONOUNS | DETERMINERS) | word_set(
    """after against alone and anyway are as at because before but by could did does during for forever from
    had has have if in into is nor of on or should since than to until was were when where while with without
    would"""
)
NOT_ADVERBS = word_set(
    """ally anomaly assembly belly bully butterfly daily dolly early elderly family filly fly folly friendly
    jelly lily lonely lovely melancholy monopoly only rally reply supply tally"""
)
NOUNS_IN_ED = word_set("beloved betrothed breed creed greed hatred intended kindred speed steed")
# After "she 's", these participles describe her, and the 's is "is". Before others it is "has".
STATES = word_set(
    """accused addicted allowed amazed annoyed ashamed associated attached attracted based believed bored born
    bound called charged committed concerned confused considered convinced dedicated delighted depressed
    described determined devoted disappointed divorced dressed drunk embarrassed employed engaged entitled
    excited exhausted expected focused forced frightened hurt injured interested involved known located
    married meant named obsessed pleased prepared qualified related retired satisfied scared seated shocked
    stressed stuck supposed surprised talented terrified tired trapped upset used worried"""
)
PLURAL_PRONOUNS = word_set("they them their theirs themselves")
# Plurals that "they" could stand for as well as for one person. So could any with one of the endings.
PEOPLE = word_set(
    """adults aunts boys brothers children citizens classmates colleagues couples cousins critics daughters
    enemies folks friends girls guards guests guys judges kids ladies nurses officials parents people police
    pupils relatives rivals siblings sisters sons troops twins uncles wives"""
)
PEOPLE_ENDINGS = ("men", "ians", "ists", "ers", "ors", "dents", "ients", "ants", "ees")
NOT_PEOPLE = word_set(
    """accidents answers borders centers chapters colors computers corners degrees doors errors factors fees
    fingers floors flowers honors incidents knees letters lists manners matters numbers orders pants papers
    plants powers quarters restaurants rivers shoulders trees trousers waters"""
)
PLURAL_VERBS = {"is": "are", "was": "were", "has": "have", "does": "do"}
BEFORE_INVERSION = word_set("and but how neither nor only or so what when where which who why")
CLAUSE_OPENERS = word_set("; : although because if that though until when where which while whose")
ADVERBS = word_set(
    """again almost already also always even ever first just later never not now often once only perhaps
    sometimes still then"""
)
SWAPPED_TITLES = {"mr": "ms", "mrs": "mr", "ms": "mr", "miss": "mr", "lord": "lady", "lady": "lord"}
# Words in the downloaded list of gendered words that usually show no gender.
SELDOM_GENDERED = word_set(
    """bachelor batman brahman brownie canary chapman concubine count doughboy dragoman duenna flibbertigibbet
    guy jilt lackey malik mannequin matron nabob nanny oklahoman ottoman roman shaheed soprano tomboy undoer
    uxor"""
)
# What that list lacks, or gives an odd counterpart.
COUNTERPARTS = word_pairs(
    """auntie>uncle daddy>mommy duchess>duke duke>duchess goddess>god gran>grandpa grandma>grandpa
    grandmother>grandfather grandpa>grandma granny>grandpa hostess>host landlord>landlady maid>servant
    mama>papa mamma>papa mom>dad mommy>daddy monk>nun mum>dad papa>mama patriarch>matriarch prince>princess
    stepdaughter>stepson stepsister>stepbrother stepson>stepdaughter waitress>waiter"""
)
NAMED_AFTER_TITLES = word_set(  # as in "Queen Creek"
    "academy award bay college creek cup hospital island islands lake park prize school university valley"
)
NAME_JOINERS = word_set("of the and & - 's ’s for in on his her")  # as in "Isle of Man"
# After a gendered noun, these make a compound that names nobody, such as "mother tongue".
AFTER_IDIOMATIC_NOUN = word_set(
    "bee cell cities city company country hours lode made nature ship size sized tongue tongues"
)
# First names that are more often something else.
SELDOM_NAMES = MONTHS | word_set(
    """art asia america carolina charity china christian dawn duke earl faith florence frank georgia german
    grace grant guy hope india israel jordan joy mark max page pat ray rich rose summer sue victoria
    virginia will"""
)
BEFORE_PLACES = word_set("a an the in at san santa st st. saint fort lake mount new")
SHORT_FORMS = word_pairs(
    """abigail>abby abraham>abe albert>al alexander>alex alexandra>alex alfred>alf amanda>mandy andrew>andy
    angela>angie ann>annie anne>annie anthony>tony arthur>artie barbara>barb benjamin>ben bernard>bernie
    caroline>carrie catherine>cathy charles>charlie charlotte>lottie christine>chris christopher>chris
    cynthia>cindy daniel>dan david>dave deborah>debbie donald>don dorothy>dot douglas>doug edward>ed
    eleanor>ellie elizabeth>liz emily>em eugene>gene frances>fran francis>frank frederick>fred
    george>georgie gerald>jerry gregory>greg harold>harry henry>hank isabella>bella jacob>jake
    jacqueline>jackie james>jim jane>janie jeffrey>jeff jennifer>jenny jessica>jess john>johnny
    jonathan>jon joseph>joe josephine>jo joshua>josh judith>judy katherine>kate kathleen>kathy
    kenneth>ken kimberly>kim lawrence>larry leonard>len louis>lou margaret>maggie martin>marty
    mary>molly matthew>matt michael>mike nathaniel>nate nicholas>nick oliver>ollie pamela>pam
    patricia>patty patrick>pat peter>pete philip>phil raymond>ray rebecca>becky richard>rick robert>bob
    ronald>ron samantha>sam samuel>sam sandra>sandy sarah>sally stephen>steve steven>steve susan>sue
    theodore>ted thomas>tom timothy>tim victoria>vicky vincent>vince walter>walt william>bill
    zachary>zach"""
)

# The resolved text

FIRST_PERSON_SINGULAR = word_set("i me my mine myself")
SECOND_PERSON_SINGULAR = word_set("you your yours yourself")
SPEECH_PRONOUNS = word_set("i me my mine we us our ours you your yours")
SPEECH_POSSESSIVES = word_set("my mine our ours your yours")
RELATIVES = word_set("that which who whom whose where when whereby")
PREPOSITIONS = word_set(
    """about across after against along among around as at before behind beside between by during for from in
    inside into like near on outside over through to under upon with within without"""
)
COORDINATORS = word_set("and or &")
NAME_SUFFIXES = word_set("jr jr. sr sr. inc inc. ltd ltd. llc co. ii iii")
# A phrase that begins with one of these names nobody: "Either party may end its lease".
QUANTIFIERS = word_set(
    """any anybody anyone anything each either every everybody everyone everything neither no nobody none
    nothing one somebody someone something what whatever whichever whoever"""
)
PHRASE_OPENERS = DETERMINERS | word_set("all another both few many most other others several such two three")
AFTER_IDIOMATIC_ARTICLE = word_set("few lot couple number bit dozen hundred thousand million good great")
BEFORE_PREDICATES = word_set(
    "am is are was were be been being 's 're 'm as became become becomes called named"
)
PARTICIPLES = word_set("been better done eaten given gone had known seen spoken taken written")
OBJECT_PRONOUNS = word_set("him her it them")
BEFORE_CLAUSES = CLAUSE_OPENERS | word_set("and but so then")
PLURAL_YOU = ("you all", "you both", "you folks", "you guys", "you people", "you two")
FILLER_CLAUSES = ("you know ,", "i mean ,")
# After these, the word is no pronoun.
BEFORE_LOOKALIKES = {
    "mine": DETERMINERS | word_set("coal gold land salt"),
    "i": word_set("act appendix article chapter class level part phase section stage type volume war"),
}
SINGULAR_ENDINGS = ("ss", "us", "is")  # of words that end in s and are no plurals
# The verb after a name that has taken the place of "I" or "you". Other verbs in the present take an s.
THIRD_PERSON_VERBS = {"am": "is", "are": "is", "were": "was", "have": "has", "do": "does", "go": "goes"}
THIRD_PERSON_CONTRACTIONS = {"'m": " is", "'re": " is", "'ve": " has", "'ll": " will"}

# What code for any language asks for. Other languages have this in a TOML file.

_UNRELATED_SENTENCES = """A ferry crosses the strait twice an hour .
    Heavy snow closed a mountain pass on Tuesday .
    Copper prices fell by two percent .
    An orchard needs pruning before the frost .
    Geese fly south in late autumn .
    A lighthouse stands at the mouth of a harbour .
    Dough rises faster in a warm kitchen .
    A comet passed near Jupiter in March .
    Repairs to a railway tunnel will take six weeks .
    Bees find clover by scent .
    A bakery in Lisbon sells almond tarts .
    Granite weathers more slowly than limestone .
    Wheat exports from Canada rose last quarter .
    A violin has four strings .
    Fog delayed several flights from Denver .
    Tomatoes ripen well on a sunny balcony .
    An old windmill still grinds barley .
    Whales gather off Iceland every summer .
    A chess tournament ended without a winner .
    Bamboo can grow a metre overnight .
    A warehouse in Rotterdam stores cocoa beans .
    Glaciers carve deep valleys .
    A tram line opened in Melbourne .
    Owls hunt voles after dusk .
    Rust spreads quickly on a wet bicycle .
    A vineyard near Porto lost half a harvest to hail .
    Salt lowers the freezing point of water .
    An aquarium bought three rare seahorses .
    Tulips bloom for about a fortnight .
    A canal links two lakes in Finland .
    Camels store fat for long journeys .
    A printing press was sold at auction .
    Monsoon rains reached Kerala early .
    Wool shrinks in a hot wash .
    A satellite photographed a volcano in Chile .
    Penguins moult once a year .
    A quarry supplies slate for roofs .
    Tea grows best on misty hillsides .
    A freight train carried timber to Oslo .
    Coral bleaches during marine heatwaves ."""

LANGUAGE = Language(
    "en",
    keyboard=("qwertyuiop", "asdfghjkl", "zxcvbnm"),
    pronouns=PRONOUNS,
    pronouns_of_things=word_set("it its they them their this that these those there"),
    things_have_gender=False,
    drops_subjects=False,
    fillers=("uh", "um", "er", "hmm"),
    repeated_in_speech=word_set("and at because but for from if in of on or so to when with"),
    clitics=CLITICS,
    unrelated_sentences=tuple(tuple(line.split()) for line in _UNRELATED_SENTENCES.splitlines()),
    modifier_openers=word_set(
        """, ( -LRB- : ; -- — – about after against among and as at before behind between by during for from
        in into like near of on or over that through to under when where which who whom whose with without"""
    ),
    conjunctions=COORDINATORS,
    pronoun_kinds={
        "speaker": word_set("i me my mine myself we us our ours ourselves"),
        "hearer": word_set("you your yours yourself yourselves"),
        "personal": word_set(
            "he him his himself she her hers herself it its itself they them their theirs themselves"
        ),
        "relative": word_set("who whom whose which"),
    },
    determiners={
        "definite": word_set("the my your his her its our their"),
        "demonstrative": word_set("this that these those"),
        "indefinite": word_set("a an some any another many several"),
    },
)
