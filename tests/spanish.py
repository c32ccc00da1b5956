"""Two short Spanish documents in CorefUD's format, with all that an edit could lose."""

_ROWS = """
# newdoc id = NAME
# global.Entity = eid-etype-head-other
# meta::title = El barco
# newpar
# sent_id = NAME-1
# note = first
# text = María García salió del puerto, dándole un regalo al capitán.
1 María María PROPN _ _ 3 nsubj 3:nsubj Entity=(e1-person-1-kind:name
2 García García PROPN _ _ 1 flat 1:flat Entity=e1)
3 salió salir VERB _ _ 0 root 0:root Own=kept
4-5 del _ _ _ _ _ _ _ _
4 de de ADP _ _ 6 case 6:case _
5 el el DET _ _ 6 det 6:det Entity=(e2-place-2
6 puerto puerto NOUN _ _ 3 obl 3:obl Entity=e2)|SpaceAfter=No
7 , , PUNCT _ _ 8 punct 8:punct _
8-9 dándole _ _ _ _ _ _ _ _
8 dando dar VERB _ _ 3 advcl 3:advcl _
9 le él PRON _ Person=3|PronType=Prs 8 iobj 8:iobj Entity=(e3-person-1)
10 un uno DET _ _ 11 det 11:det _
11 regalo regalo NOUN _ _ 8 obj 8:obj _
12-13 al _ _ _ _ _ _ _ _
12 a a ADP _ _ 14 case 14:case _
13 el el DET _ _ 14 det 14:det Bridge=e2<e3|Entity=(e3-person-2
14 capitán capitán NOUN _ _ 8 obl 8:obl Entity=e3)|SpaceAfter=No
15 . . PUNCT _ _ 3 punct 3:punct _

# sent_id = NAME-2
# text = ...
1 ... ... PUNCT _ _ 0 root 0:root _

# sent_id = NAME-3
# text = "Volverá un barco mañana con velas rojas", dijo García.
1 " " PUNCT _ _ 2 punct 2:punct SpaceAfter=No
2 Volverá volver VERB _ _ 11 ccomp 11:ccomp _
3 un uno DET _ _ 4 det 4:det Entity=(e4[1/2]-object-2
4 barco barco NOUN _ _ 2 nsubj 2:nsubj Entity=e4[1/2])
5 mañana mañana ADV _ _ 2 advmod 2:advmod _
6 con con ADP _ _ 7 case 7:case Entity=(e4[2/2]-object-2
7 velas vela NOUN _ _ 4 nmod 4:nmod _
8 rojas rojo ADJ _ _ 7 amod 7:amod Entity=e4[2/2])|SpaceAfter=No
9 " " PUNCT _ _ 2 punct 2:punct SpaceAfter=No
10 , , PUNCT _ _ 2 punct 2:punct _
11 dijo decir VERB _ _ 0 root 0:root _
12 García García PROPN _ _ 11 nsubj 11:nsubj Entity=(e1-person-1)|SpaceAfter=No
13 . . PUNCT _ _ 11 punct 11:punct _

# sent_id = NAME-4
# text = ¿Sabe que lo verá?
1 ¿ ¿ PUNCT _ _ 2 punct 2:punct SpaceAfter=No
1.1 _ _ PRON _ _ _ _ 2:nsubj Entity=(e1-person-1)
2 Sabe saber VERB _ _ 0 root 0:root _
3 que que SCONJ _ _ 5 mark 5:mark _
3.1 _ _ PRON _ _ _ _ 5:nsubj Entity=(e1-person-1)
4 lo él PRON _ Person=3|PronType=Prs 5 obj 5:obj Entity=(e4-object-1)
5 verá ver VERB _ _ 2 ccomp 2:ccomp SpaceAfter=No
6 ? ? PUNCT _ _ 2 punct 2:punct _

"""


def save(path):
    """Both documents number their chains alike, as some corpora's do."""
    text = "".join(
        line if line.startswith("#") else line.replace(" ", "\t") for line in _ROWS.lstrip().splitlines(True)
    )
    path.write_text(text.replace("NAME", "uno") + text.replace("NAME", "dos"), "utf-8")
    return path
