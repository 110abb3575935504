"""A pretrained transformer as a module that trains, exports and records well: token ids in, unit vectors out."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import gelu, normalize, scaled_dot_product_attention

BERT_TYPES = ("bert", "roberta", "xlm-roberta", "camembert")


class SentenceNetwork(nn.Module):
    """The mean of the token vectors of any Hugging Face encoder."""

    def __init__(self, pretrained: Any) -> None:
        super().__init__()
        config = pretrained.config
        self.dimensions: int = config.hidden_size
        is_bert = config.model_type in BERT_TYPES and config.hidden_act == "gelu"
        self.body = Bert(pretrained) if is_bert else Other(pretrained)

    @property
    def words(self) -> nn.Embedding:
        return self.body.words

    def forward(self, ids: Tensor, mask: Tensor) -> Tensor:
        total = (self.body(ids, mask) * mask[..., None]).sum(dim=1, dtype=torch.float32)
        return normalize(total, dim=1).to(self.words.weight.dtype)


class Other(nn.Module):
    """Any other kind, such as MPNet, runs as transformers wrote it."""

    recordable = False

    def __init__(self, pretrained: Any) -> None:
        super().__init__()
        self.pretrained = pretrained
        self._padding_id = pretrained.config.pad_token_id or 0

    @property
    def words(self) -> nn.Embedding:
        return self.pretrained.get_input_embeddings()

    def forward(self, ids: Tensor, mask: Tensor) -> Tensor:
        return self.pretrained(input_ids=ids.masked_fill(~mask, self._padding_id), attention_mask=mask)[0]


class Bert(nn.Module):
    def __init__(self, pretrained: Any) -> None:
        super().__init__()
        embeddings = pretrained.embeddings
        self.words: nn.Embedding = embeddings.word_embeddings
        # RoBERTa counts positions from after its padding id. Every token is of the first type.
        first = getattr(embeddings, "padding_idx", -1) + 1
        positions = embeddings.position_embeddings.weight[first:] + embeddings.token_type_embeddings.weight[0]
        self.positions = nn.Parameter(positions.detach())
        self.norm = embeddings.LayerNorm
        self.dropout = embeddings.dropout
        self.layers = nn.ModuleList(Layer(layer, pretrained.config) for layer in pretrained.encoder.layer)

    def forward(self, ids: Tensor, mask: Tensor) -> Tensor:
        states = self.dropout(self.norm(self.words(ids) + self.positions[: ids.shape[1]]))
        for layer in self.layers:
            states = layer(states, mask)
        return states


class Layer(nn.Module):
    """BERT's, with queries, keys and values from one product."""

    def __init__(self, pretrained: Any, config: Any) -> None:
        super().__init__()
        parts = [getattr(pretrained.attention.self, name) for name in ("query", "key", "value")]
        self.heads: int = config.num_attention_heads
        self.project = nn.Linear(config.hidden_size, 3 * config.hidden_size, device="meta")
        self.project.weight = nn.Parameter(torch.cat([part.weight for part in parts]).detach())
        self.project.bias = nn.Parameter(torch.cat([part.bias for part in parts]).detach())
        self.merge = pretrained.attention.output
        self.widen = pretrained.intermediate.dense
        self.narrow = pretrained.output

    def forward(self, states: Tensor, mask: Tensor) -> Tensor:
        attend = FusedAttention.apply if torch.jit.is_tracing() else _attend  # type: ignore[attr-defined]
        states = self.merge(attend(self.project(states), mask, self.heads), states)
        return self.narrow(gelu(self.widen(states)), states)


def _attend(projected: Tensor, mask: Tensor, heads: int) -> Tensor:
    query, key, value = projected.unflatten(2, (3, heads, -1)).permute(2, 0, 3, 1, 4)
    return scaled_dot_product_attention(query, key, value, mask[:, None, None]).transpose(1, 2).flatten(2)


class FusedAttention(torch.autograd.Function):
    """Exports as ONNX Runtime's one operator for attention."""

    @staticmethod
    def forward(context: Any, projected: Tensor, mask: Tensor, heads: int) -> Tensor:
        return _attend(projected, mask, heads)

    @staticmethod
    def symbolic(graph: Any, projected: Any, mask: Any, heads: int) -> Any:
        parts = graph.op("Split", projected, axis_i=2, num_outputs_i=3, outputs=3)
        no_bias = graph.op("prim::Constant").setType(torch.OptionalType.ofTensor())
        keys_kept = graph.op("Cast", mask, to_i=torch.onnx.TensorProtoDataType.INT32)
        attended = graph.op("com.microsoft::MultiHeadAttention", *parts, no_bias, keys_kept, num_heads_i=heads)
        return attended.setType(projected.type().with_sizes([None, None, None]))
