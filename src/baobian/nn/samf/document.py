"""SAMF-BiLSTM-D: sentences first, then the document."""

import torch
from torch import Tensor, nn

from baobian.nn.classifier import Count
from baobian.nn.layers.embedding import TokenEmbedding
from baobian.nn.layers.pooling import AttentionPool
from baobian.nn.layers.recurrent import BiLstm
from baobian.nn.samf.network import SamfNetwork, SamfSettings

_LENGTH_BANDS = (8, 14, 22, 36)


class SamfBilstmD(SamfSettings, frozen=True, tag="samf-bilstm-d"):
    """Li, Qi and Yu's document model. A sentence longer than `sentence_length` is read as several."""

    document_hidden: Count = 64

    def build(self, embedding: TokenEmbedding, n_labels: int) -> "SamfDocumentNetwork":
        return SamfDocumentNetwork(self, embedding, n_labels)


class SamfDocumentNetwork(SamfNetwork):
    """A token's `attention` is its weight in its sentence times that sentence's weight in the document."""

    def __init__(self, settings: SamfBilstmD, embed: TokenEmbedding, n_labels: int) -> None:
        super().__init__(settings, embed, n_labels, width=2 * settings.document_hidden)
        self.sentence_length = settings.sentence_length
        self.document = BiLstm(self.encode.width, settings.document_hidden)
        self.score = AttentionPool(2 * settings.document_hidden).score

    def read(self, words: Tensor, tokens: Tensor, mask: Tensor) -> tuple[Tensor, Tensor | None]:
        starts = self._starts(tokens, mask)
        vectors, within = self._read_sentences(words, tokens, *_extents(starts, mask))  # one row a sentence

        counts = starts.sum(dim=1)
        rows, present = _ragged(counts.cumsum(dim=0) - counts, counts)  # (batch, most sentences)
        states = self.document(self.dropout(_take(vectors, rows)), present)
        weights = self.score(states).masked_fill(~present[:, :, None], float("-inf")).softmax(dim=1)
        documents = (weights * states).sum(dim=1)
        if within is None:
            return documents, None

        sentence, position = _positions(starts)
        of_token = _take(within.flatten(0, 1), sentence * self.sentence_length + position * mask)
        of_sentence = weights.gather(1, starts.long().cumsum(dim=1)[:, :, None] - 1)
        return documents, of_token * of_sentence * mask[:, :, None]

    def _starts(self, tokens: Tensor, mask: Tensor) -> Tensor:
        """True where a sentence begins. A window may begin in the middle of one, so its first token always counts."""
        marked = (self.embed.feature(tokens, "sentence_starts") == 1) | (mask.long().cumsum(dim=1) == 1)
        _, position = _positions(marked & mask)
        return (position % self.sentence_length == 0) & mask

    def _read_sentences(
        self, words: Tensor, tokens: Tensor, firsts: Tensor, lengths: Tensor
    ) -> tuple[Tensor, Tensor | None]:
        """Vectors, (sentences, width), and attention, (sentences, sentence_length, channels)."""
        bands = _bands(lengths)
        vectors, attention = [], []
        for band in bands:
            slots, real = _ragged(firsts[band], lengths[band])
            vector, weights = super().read(_take(words.flatten(0, 1), slots), _take(tokens.flatten(0, 1), slots), real)
            vectors.append(vector)
            if weights is not None:
                attention.append(nn.functional.pad(weights, (0, 0, 0, self.sentence_length - weights.size(1))))
        in_order = torch.cat(bands).argsort()
        return torch.cat(vectors)[in_order], torch.cat(attention)[in_order] if attention else None


def _bands(lengths: Tensor) -> list[Tensor]:
    """Groups of sentences of like length: padded all together, most of a training batch would be padding."""
    if torch.onnx.is_in_onnx_export():  # a graph can't branch on the data, and it reads few texts at a time
        return [torch.arange(lengths.size(0), device=lengths.device)]
    band = torch.bucketize(lengths, lengths.new_tensor(_LENGTH_BANDS))
    return [(band == number).nonzero()[:, 0] for number in sorted(set(band.tolist()))]


def _positions(starts: Tensor) -> tuple[Tensor, Tensor]:
    """For each slot of (batch, length), its sentence's number in the whole batch, and its position in that sentence."""
    flat = starts.flatten()
    sentence = flat.long().cumsum(dim=0) - 1
    position = torch.arange(flat.size(0), device=flat.device) - flat.nonzero()[:, 0][sentence]
    return sentence.view_as(starts), position.view_as(starts)


def _extents(starts: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
    """Each sentence's first slot in the flattened batch, and its length."""
    firsts = starts.flatten().nonzero()[:, 0]
    seen = mask.flatten().long().cumsum(dim=0)
    edges = torch.cat([seen[firsts] - 1, seen[-1:]])
    return firsts, edges[1:] - edges[:-1]


def _ragged(firsts: Tensor, lengths: Tensor) -> tuple[Tensor, Tensor]:
    """The indices that lay runs of a flat table side by side, (runs, longest), and their mask."""
    # As a tensor, not an int, the longest length stays a variable in an exported graph.
    steps = torch.arange(lengths.max(), device=lengths.device)  # type: ignore[call-overload]
    mask = steps < lengths[:, None]
    return firsts[:, None] + steps * mask, mask


def _take(table: Tensor, rows: Tensor) -> Tensor:
    """`table[rows]`, with a backward pass that is quicker and gives the same sums every time."""
    return nn.functional.embedding(rows, table)
