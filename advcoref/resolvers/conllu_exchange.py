"""CoNLL-U for another program, as in a shared task: the documents sent, and the answers that come back."""

from collections.abc import Sequence

from ..core.document import Document, TreeClusters
from ..core.errors import DataError
from ..data.faults import Faults, quoted
from ..data.formats import conllu, conllu_writing
from ..data.formats.conllu_lines import without_labels
from ..data.formats.writing import check_cells


def conllu_question(documents: Sequence[Document]) -> str:
    """The documents as one file, without their coreference."""
    check_cells(documents, "CoNLL-U")
    lines = conllu_writing.render(map(without_labels, documents), Faults(), named=True)
    return "".join(f"{line}\n" for line in lines)


def read_conllu_answers(text: str, documents: Sequence[Document], faults: Faults) -> list[TreeClusters]:
    """Each document's chains. Documents are found by their names, or else by their order."""
    found = list(conllu.parse(text, "", faults))
    if faults.errors:
        raise faults.errors[0]
    if len(found) != len(documents):
        advice = "Keep each `# newdoc` line."
        raise DataError(f"has {len(found)} answers for {len(documents)} documents. {advice}", faults.path)
    by_name = {answer.doc_key: (line, answer) for line, answer in found}
    if len(by_name) == len(found) and by_name.keys() == {document.doc_key for document in documents}:
        found = [by_name[document.doc_key] for document in documents]
    answers = []
    for (line, answer), document in zip(found, documents, strict=True):
        if answer.words != document.words:
            message = f"the words of {quoted(document.doc_key)} are not those that were asked about."
            raise DataError(message, faults.path, line)
        assert answer.conllu_source
        answers.append(TreeClusters(answer.clusters, answer.conllu_source.chains or ()))
    return answers
