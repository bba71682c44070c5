"""The bodies of requests and replies. Their docstrings and descriptions appear in the OpenAPI spec."""

from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, field_validator, model_validator

from baobian.server import limits

Texts = Annotated[list[str], Field(max_length=limits.TEXTS)]
OneText = Annotated[list[str], Field(min_length=1, max_length=1)]
Batch = Annotated[list[OneText], Field(min_length=1, max_length=limits.TEXTS)]
ScoreFunction = Literal["softmax", "sigmoid", "none"]
SetName = Literal["shops", "food", "hotels", "electronics", "apps", "general"]  # never a path on the server


class _Request(BaseModel):
    model_config = ConfigDict(strict=True)


class Parameters(_Request):
    top_k: Annotated[int, Field(ge=1, strict=False)] | None = None
    function_to_apply: ScoreFunction | None = None


class _Inference(_Request):
    truncate: Annotated[bool | None, Field(description="Changes nothing, since a long text is read whole.")] = None
    raw_scores: Annotated[bool, Field(description="Give logits in place of probabilities.")] = False


class Classify(_Inference):
    """As Hugging Face's inference API has it, or a batch as Text Embeddings Inference has it."""

    inputs: str | Texts | Batch
    parameters: Parameters | None = None

    @field_validator("inputs", mode="before")
    @classmethod
    def _name_wrong_lists(cls, inputs: Any) -> Any:
        _refuse_pairs(inputs)
        return inputs


class Predict(_Inference):
    """As Text Embeddings Inference has it."""

    inputs: str | OneText | Batch

    @field_validator("inputs", mode="before")
    @classmethod
    def _name_wrong_lists(cls, inputs: Any) -> Any:
        if inputs == []:
            raise ValueError("the list is empty")
        _refuse_pairs([inputs])
        _refuse_pairs(inputs)
        return inputs


def _refuse_pairs(batch: object) -> None:
    for item in batch[: limits.TEXTS] if isinstance(batch, list) else ():
        if isinstance(item, list) and len(item) > 1 and isinstance(item[0], str):
            raise ValueError(
                "a list of several texts means a sentence pair, which this model does not read. "
                'Send a batch as [["a"], ["b"]]'
            )


class Analyze(_Request):
    """A null or blank text is flagged `empty`."""

    model_config = ConfigDict(
        extra="forbid",
        json_schema_extra={
            "if": {"properties": {"explain": {"const": True}}, "required": ["explain"]},
            "then": {"properties": {"texts": {"maxItems": limits.EXPLAINED_TEXTS}}},
        },
    )

    texts: Annotated[list[str | None], Field(max_length=limits.TEXTS)]
    aspects: Annotated[bool | None, Field(description="Also judge each aspect. Default: if a set is named.")] = None
    aspect_set: Annotated[SetName | None, Field(description="Judge the aspects of this set.")] = None
    opinions: Annotated[bool, Field(description="Also find each opinion, and what it judges.")] = False
    emotion: Annotated[bool, Field(description="Also name the emotion.")] = False
    explain: Annotated[bool, Field(description="Also weigh each word.")] = False

    @model_validator(mode="after")
    def _limit_explanations(self) -> Self:
        if self.explain and len(self.texts) > limits.EXPLAINED_TEXTS:
            raise ValueError(f"`explain` takes at most {limits.EXPLAINED_TEXTS} texts, not {len(self.texts)}")
        return self


class LabelScore(BaseModel):
    label: str
    score: Annotated[float, Field(description="The label's probability, unless the request asked for another score.")]


class Verdict(BaseModel):
    """`label` is null where the text was not scored, and `flags` says why."""

    label: str | None
    confidence: float | None
    score: Annotated[float | None, Field(description="From -1 to 1; null where the labels have no order.")]
    probabilities: dict[str, float]
    flags: list[str]


class Words(BaseModel):
    """Offsets count the code points of the text as it was sent."""

    text: str
    start: int
    end: int


class JudgedAspect(Words):
    aspect: str
    prediction: Verdict
    term_start: int
    term_end: int


class FoundOpinion(Words):
    """The term is null where it is only implied."""

    prediction: Verdict
    term_start: int | None
    term_end: int | None


class WeighedWord(Words):
    weight: Annotated[float, Field(description="In log-odds; positive where the word supports the label.")]


class Result(Verdict):
    opinions: list[FoundOpinion] = []
    aspects: list[JudgedAspect] = []
    emotion: Verdict | None = None
    spans: list[WeighedWord] = []


class Results(BaseModel):
    results: list[Result]


class Health(BaseModel):
    status: Literal["ok"]


class Info(BaseModel):
    model_id: str
    version: str
    labels: list[str]
    polarities: list[float] | None
    max_body_bytes: int
    max_texts: int
    max_explained_texts: int
    max_characters: int


class Failure(BaseModel):
    error: str
    error_type: str
