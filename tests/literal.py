"""The papers' equations, written out literally for one document: the oracle for the fast model.

It shares the model's weights and none of its code. Every candidate gets its whole vector, and every pair its
whole concatenated input. The speed benchmark also runs it, so it has dropout and is sensibly vectorised.
"""

import math
from copy import deepcopy
from typing import NamedTuple

import torch
from torch.nn import functional as F


class Scored(NamedTuple):
    loss: torch.Tensor
    spans: list  # the kept ones, in text order
    antecedents: torch.Tensor  # [kept, c]
    scores: torch.Tensor  # [kept, 1 + c]
    mention_scores: torch.Tensor  # [candidates]


def candidates(model, document):
    width = model.config.architecture.max_width
    return [
        (start, end)
        for first, last in document.sentence_spans
        for start in range(first, last + 1)
        for end in range(start, min(start + width, last + 1))
    ]


def character_embeddings(model, document):
    cnn = model.network.words.characters
    known = model.config.characters
    return [cnn.embedding.weight[[known.find(c) + 2 for c in word]] for word in document.words]


def character_vector(model, embedded):
    cnn = model.network.words.characters
    padded = F.pad(embedded, (0, 0, 0, max(max(cnn.widths) - len(embedded), 0)))
    kernels = [layer.weight.view(len(layer.bias), padded.shape[1], -1) for layer in cnn.filters]
    responses = [F.conv1d(padded.T, k, layer.bias) for k, layer in zip(kernels, cnn.filters, strict=True)]
    return torch.cat([response.relu().max(1).values for response in responses])


def subword_ids(model, document):
    tokenizer = model.encoder.tokenizer
    return [tokenizer(word, add_special_tokens=False)["input_ids"] for word in document.words]


def contextual(model, document, delta=None):
    """The document must fit in one segment. `delta` moves its subword embeddings."""
    encoder = model.encoder
    pieces = subword_ids(model, document)
    ids = [
        encoder.tokenizer.cls_token_id,
        *(n for piece in pieces for n in piece),
        encoder.tokenizer.sep_token_id,
    ]
    assert len(ids) <= encoder.segment_length
    embedded = encoder.transformer.get_input_embeddings()(torch.tensor(ids))
    if delta is not None:
        embedded = embedded + F.pad(delta, (0, 0, 1, 1))
    hidden = encoder.transformer(inputs_embeds=embedded[None], output_hidden_states=True).hidden_states
    layers = [torch.stack([p.mean(0) for p in h[0, 1:-1].split(list(map(len, pieces)))]) for h in hidden]
    if encoder.is_wholly_tuned:
        return layers[-1]
    mix, stored = model.network.words.mix, [F.layer_norm(layers[n], [encoder.size]) for n in encoder.layers]
    if not encoder.tuning:
        stored = [layer.half() for layer in stored]
    terms = zip(mix.logits.softmax(0), stored, mix.mean, mix.deviation, strict=True)
    return mix.scale * sum(weight * (layer - mean) / deviation for weight, layer, mean, deviation in terms)


def word_inputs(model, document, char_delta=None, subword_delta=None):
    parts = [model.network.words.static(document.words)] if model.network.words.static else []
    if model.network.words.characters:
        embedded = character_embeddings(model, document)
        if char_delta is not None:
            embedded = [e + d[: e.numel()].view_as(e) for e, d in zip(embedded, char_delta, strict=True)]
        parts.append(torch.stack([character_vector(model, word) for word in embedded]))
    if model.encoder:
        parts.append(contextual(model, document, subword_delta))
    return torch.cat(parts, 1)


def bilstm(layer, sentence):
    directions = []
    for direction, words in enumerate([sentence, sentence.flip(0)]):
        weight = torch.cat([layer.from_input.chunk(2)[direction], layer.from_hidden[direction].T], 1)
        hidden, cell = layer.first_states[:, direction, 0]
        states = []
        for word in words:
            i, j, o = (weight @ torch.cat([word, hidden]) + layer.bias.chunk(2)[direction]).chunk(3)
            cell = (1 - i.sigmoid()) * cell + i.sigmoid() * j.tanh()
            hidden = cell.tanh() * o.sigmoid()
            states.append(hidden)
        directions.append(torch.stack(states))
    return torch.cat([directions[0], directions[1].flip(0)], 1)


def word_states(model, document, inputs):
    words, states = model.network.words, inputs
    if words.lstm:
        sentences = []
        for sentence in inputs.split([len(sentence) for sentence in document.sentences]):
            x = bilstm(words.lstm.first, sentence)
            for layer, gate in zip(words.lstm.upper, words.lstm.gates, strict=True):
                output = bilstm(layer, x)
                x = gate(output).sigmoid() * output + (1 - gate(output).sigmoid()) * x
            sentences.append(x)
        states = torch.cat(sentences)
    if words.shortcut:
        states = words.norm(words.shortcut(inputs) + (states if words.lstm else 0))
    values = {"states": states, "inputs": inputs, "lexical": inputs[:, : words.lexical_size]}
    return states, values[model.config.architecture.head_values]


def drop(model, values):
    return F.dropout(values, model.config.architecture.dropout, model.training)


def span_vectors(model, document, states, head_values):
    starts, ends = torch.tensor(candidates(model, document)).T
    logits = model.network.span_encoder.attention(states)[:, 0]
    positions = torch.arange(len(states))
    heads = []
    for first, last in document.sentence_spans:  # a sentence at a time keeps the attention matrix small
        chosen, words = (starts >= first) & (starts <= last), slice(first, last + 1)
        inside = (positions[words] >= starts[chosen, None]) & (positions[words] <= ends[chosen, None])
        heads.append(torch.where(inside, logits[words], -math.inf).softmax(1) @ head_values[words])
    widths = drop(model, model.network.span_encoder.widths(ends - starts))
    embed = F.embedding
    return torch.cat([embed(starts, states), embed(ends, states), widths, torch.cat(heads)], 1)


def ffnn(model, scorer, x):
    *hidden, output = scorer.first, *scorer.rest
    for layer in hidden:
        x = drop(model, layer(x).relu())
    return output(x)[..., 0]


def keep_best(model, document, spans, scores):
    shape = model.config.architecture
    quota = max(math.floor(shape.span_ratio * len(document.words)), shape.min_spans)
    sentence_of = [n for n, sentence in enumerate(document.sentences) for _ in sentence]
    kept, by_sentence = [], [[] for _ in document.sentences]
    for n in scores.argsort(descending=True, stable=True).tolist():
        if len(kept) == quota:
            break
        a, b = spans[n]
        if not any(a < c <= b < d or c < a <= d < b for c, d in by_sentence[sentence_of[a]]):
            kept.append(n)
            by_sentence[sentence_of[a]].append(spans[n])
    return sorted(kept)


def bucket(distance):
    distance = distance.clamp(min=0)
    return torch.where(distance < 5, distance, (distance.clamp(min=1).log2().long() + 3).clamp(max=9))


def pair_features(model, document, spans, antecedents):
    tables = model.network.antecedent_scorer.features.tables
    speakers = [document.speakers[start] if document.speakers else None for start, _ in spans]
    texts = [[word.lower() for word in document.words[start : end + 1]] for start, end in spans]

    def speaker(i, j):
        return 0 if None in (speakers[i], speakers[j]) else 2 if speakers[i] == speakers[j] else 1

    def match(i, j):
        return 4 if texts[i] == texts[j] else (texts[i][-1] in texts[j]) + 2 * (texts[j][-1] in texts[i])

    def rows(feature):
        return torch.tensor([[feature(i, j) for j in row] for i, row in enumerate(antecedents.tolist())])

    genres = model.config.genres
    genre = genres.index(document.genre) + 1 if document.genre in genres else 0
    features = [
        tables["speaker"](rows(speaker)),
        tables["genre"](torch.full_like(antecedents, genre)),
        tables["distance"](bucket(torch.arange(len(spans))[:, None] - antecedents)),
    ]
    return torch.cat([*features, tables["match"](rows(match))] if "match" in tables else features, 2)


def coarse_scores(model, g, mention):
    shape, scorer = model.config.architecture, model.network.coarse_scorer
    distance = torch.arange(len(g))[:, None] - torch.arange(len(g))
    scores = mention[:, None] + mention[None, :] + (distance > 0).to(g.dtype).log()
    if shape.coarse_scorer == "bilinear":
        scores = scores + drop(model, scorer.bilinear(g)) @ drop(model, g).T
    if shape.coarse_scorer == "scaled":
        bilinear = drop(model, scorer.bilinear(g)) @ drop(model, g).T
        scores = scores + bilinear / math.sqrt(g.shape[1]) + scorer.distance[bucket(distance)]
    nearness = torch.where(distance > 0, -distance.double(), -math.inf)
    ranking = nearness if shape.coarse_scorer == "none" else scores
    antecedents = ranking.topk(min(shape.antecedents, len(g))).indices
    return antecedents, scores.gather(1, antecedents)


def score(model, document, vectors):
    """The loss as a function of all candidates' vectors: L(g) in Subramanian and Roth."""
    every = candidates(model, document)
    mention_scores = ffnn(model, model.network.mention_scorer, vectors)
    kept = keep_best(model, document, every, mention_scores.detach())
    spans, g, scorer = [every[n] for n in kept], vectors[kept], model.network.antecedent_scorer
    antecedents, coarse = coarse_scores(model, g, mention_scores[kept])
    features = pair_features(model, document, spans, antecedents)

    for refinements_left in reversed(range(model.config.architecture.refinements + 1)):
        g_j = F.embedding(antecedents, g)
        g_i = g[:, None].expand_as(g_j)
        fine = ffnn(model, scorer.scorer, torch.cat([g_i, g_j, g_i * g_j, drop(model, features)], 2))
        scores = torch.cat([coarse.new_zeros(len(g), 1), coarse + fine], 1)
        if refinements_left:
            p = scores.softmax(1)
            attended = p[:, :1] * g + (p[:, None, 1:] @ g_j)[:, 0]
            f = scorer.gate(torch.cat([g, attended], 1)).sigmoid()
            g = f * attended + (1 - f) * g

    chain = {tuple(mention): n for n, cluster in enumerate(document.clusters) for mention in cluster}
    correct = []
    for i, listed in enumerate(antecedents.tolist()):
        row = [j < i and spans[i] in chain and chain.get(spans[j]) == chain[spans[i]] for j in listed]
        correct.append([not any(row), *row])
    loss = -(scores.softmax(1) * torch.tensor(correct)).sum(1).log().sum()
    return Scored(loss, spans, antecedents, scores, mention_scores)


def run(model, document, site=None, delta=None):
    """The whole model, with `delta` added at `site`."""
    tuned = model.config.architecture.tune_encoder
    at = {site: delta}.get
    inputs = word_inputs(model, document, at("chars"), at("inputs") if tuned else None)
    if site == "inputs" and not tuned:
        inputs = inputs + delta
    vectors = span_vectors(model, document, *word_states(model, document, inputs))
    return score(model, document, vectors + delta if site == "spans" else vectors)


def site_shape(model, document, site):
    if site == "chars":
        return len(document.words), max(word.numel() for word in character_embeddings(model, document))
    if site == "spans":
        return len(candidates(model, document)), sum(model.network.span_encoder.sizes)
    if model.config.architecture.tune_encoder:
        return sum(map(len, subword_ids(model, document))), model.encoder.size
    return word_inputs(model, document).shape


def fgsm(model, document, site, eps, norm):
    zero = torch.zeros(site_shape(model, document, site), dtype=torch.float64, requires_grad=True)
    (gradient,) = torch.autograd.grad(run(model, document, site, zero).loss, zero)
    if norm == "sign":
        return eps * gradient.sign()
    length = gradient.norm() if norm == "global" else gradient.norm(dim=1, keepdim=True)
    return (eps * gradient / length).nan_to_num(0)


def total_loss(model, document, site, *, eps, norm, alpha, mention_weight):
    clean = run(model, document)
    gold = [float(span in document.mentions) for span in candidates(model, document)]
    p, gold = clean.mention_scores.sigmoid(), torch.tensor(gold, dtype=torch.float64)
    mention = -(gold * p.log() + (1 - gold) * (1 - p).log()).sum()
    if site is None:
        return clean.loss + mention_weight * mention
    adversarial = run(model, document, site, fgsm(model, document, site, eps, norm)).loss
    return alpha * clean.loss + (1 - alpha) * adversarial + mention_weight * mention


def awp_gradients(model, document, gamma):
    """Wu et al.'s loss at w + v, and its gradient there: on a copy of the model whose weights really move."""
    moved = deepcopy(model)
    scorers = (moved.network.mention_scorer, moved.network.coarse_scorer, moved.network.antecedent_scorer)
    matrices = [weight for scorer in scorers for weight in scorer.parameters() if weight.ndim > 1]
    gradients = torch.autograd.grad(run(moved, document).loss, matrices)
    with torch.no_grad():
        for weight, gradient in zip(matrices, gradients, strict=True):
            weight += gamma * weight.norm() * gradient / gradient.norm()
    moved.zero_grad()
    (loss := run(moved, document).loss).backward()
    return loss, {name: weight.grad for name, weight in moved.named_parameters() if weight.requires_grad}


def freelb_loss(model, document, *, eps, steps, step_size):
    """Zhu et al.'s Algorithm 1 from a start at zero, with the rows' own norms."""
    delta, total = torch.zeros(site_shape(model, document, "spans"), dtype=torch.float64), 0
    for _ in range(steps):
        loss = run(model, document, "spans", delta.requires_grad_()).loss
        (gradient,) = torch.autograd.grad(loss, delta, retain_graph=True)
        total = total + loss / steps
        delta = delta.detach() + step_size * (gradient / gradient.norm(dim=1, keepdim=True)).nan_to_num(0)
        delta = delta * (eps / delta.norm(dim=1, keepdim=True)).clamp(max=1)
    return total
