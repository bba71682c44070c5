"""Every architecture that a recipe can name."""

from baobian.nn.baselines.cnn import Cnn
from baobian.nn.baselines.linear_transformer import LinearTransformer
from baobian.nn.baselines.lstm import BidirectionalLstm, Lstm
from baobian.nn.baselines.transformer import Transformer
from baobian.nn.pretrained import Pretrained
from baobian.nn.reformer.network import Reformer
from baobian.nn.samf.document import SamfBilstmD
from baobian.nn.samf.network import SamfBilstm
from baobian.nn.student import Student

AnyArchitecture = (
    Reformer
    | SamfBilstm
    | SamfBilstmD
    | Cnn
    | Lstm
    | BidirectionalLstm
    | Transformer
    | LinearTransformer
    | Pretrained
    | Student
)
