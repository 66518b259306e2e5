"""Packages that have drifted apart are told from ordinary bugs, and get the right pin."""

import pytest

from knowngood.cuda.explain import explain_lines
from tests.support.environments import traceback

MODELS_OWN = "/cache/transformers_modules/otter/modeling.py"


@pytest.mark.parametrize(
    ("error", "words"),
    [
        ("ImportError: cannot import name 'TFTrainer' from 'transformers'", '"transformers<4.37"'),
        ("ImportError: cannot import name 'Glm4Model' from 'transformers'", '"transformers>=4.5'),
        ("ModuleNotFoundError: No module named 'timm.layers.mlp'", '-U "timm>=0.9"'),
        ("ModuleNotFoundError: No module named 'jax.experimental.maps'", '"jax[cuda12]<0.4.31"'),
        ("AttributeError: module 'torch.nn' has no attribute 'RMSNorm'", '-U "torch>=2.4"'),
        ("AttributeError: 'GELU' object has no attribute 'approximate'", '"torch<1.12"'),
        (
            "AttributeError: 'OtterConfig' object has no attribute 'get_text_config'",
            "transformers<",
        ),
        ("AttributeError: GPT2Tokenizer has no attribute batch_encode_plus", '"transformers<5"'),
        ("TypeError: DPOTrainer.__init__() got an unexpected keyword argument 'beta'", '"trl<'),
        (
            "TypeError: Trainer.__init__() got an unexpected keyword argument 'tokenizer'",
            "processi",
        ),
        (
            "TypeError: LlamaAttention.forward() missing 1 required positional argument: "
            "'position_embeddings'",
            '"transformers<4.48"',
        ),
        ("No module named 'diffusers.modeling_utils'", "from diffusers.models.modeling_utils"),
        (
            "TypeError: OtterForCausalLM.forward() got an unexpected keyword argument "
            "'cache_position'",
            '"transformers<4.38"',
        ),
        ("cannot import name 'SampleOutput' from 'transformers.generation.utils'", ">=4.25,<5"),
        ("cannot import name 'compare_ssim' from 'skimage.measure'", '"scikit-image<0.18"'),
        ("AttributeError: module 'gradio' has no attribute 'Box'", '"gradio<4"'),
        ("No module named 'keras.layers.core'", '"keras<2.13", with its TensorFlow'),
        ("'FigureCanvasAgg' object has no attribute 'tostring_rgb'", '"matplotlib<3.10"'),
        ("AttributeError: 'super' object has no attribute '__sklearn_tags__'", "scikit-learn<1.6"),
        ("AttributeError: module 'torch.jit' has no attribute 'script'", '"torch<2.16"'),
        ("KeyError: 'qwen3'", '-U "transformers>=4.51"'),
    ],
)
def test_the_history_gives_the_pin(error, words):
    found = explain_lines([error])
    assert found.cause == "package-conflict"
    assert words in found.fix


@pytest.mark.parametrize(
    ("frames", "error", "words"),
    [
        (
            [("otter/a.py", "river.bank()")],
            "AttributeError: module 'river' has no attribute 'bank'",
            "pip install -U otter river",
        ),
        (
            [("otter/a.py", "from timm.layers import Mlp")],
            "ModuleNotFoundError: No module named 'timm.layers'",
            "an older otter",
        ),
        (
            [(MODELS_OWN, "key, value = past"), ("torch/nn/modules/module.py", "call(*args)")],
            "ValueError: too many values to unpack (expected 2)",
            "older transformers",
        ),
        (
            [("/srv/go.py", "import otter"), ("otter/__init__.py", "class A(river.Base):")],
            "TypeError: metaclass conflict",
            "otter fails as it is imported",
        ),
        (
            [("otter/a.py", "self._validate_data(rows)")],
            "AttributeError: 'Otter' object has no attribute '_validate_data'",
            '"scikit-learn>=0.21,<1.7"',
        ),
        ([("otter/a.py", "swim(Unpack)")], "NameError: name 'Unpack' is not defined", "-U otter"),
        (
            [("otter/a.py", "near, far = igl.distances(points)")],
            "ValueError: too many values to unpack (expected 2)",
            "pip install -U otter libigl",
        ),
    ],
)
def test_the_frames_show_who_is_at_odds(frames, error, words):
    found = explain_lines(traceback(*frames, error=error))
    assert found.cause == "package-conflict"
    assert words in found.fix


@pytest.mark.parametrize(
    "frame",
    [
        "/env/site-packages/otter/a.py:9: in run\n    river.bank()",
        "File /env/site-packages/otter/a.py:9, in run()\n      8 x = 1\n----> 9 river.bank()\n",
        "│ /env/site-packages/otter/a.py:9 in run │\n│ ❱ 9 │ river.bank() │",
        '[rank0]:   File "C:\\env\\site-packages\\otter\\a.py", line 9\n[rank0]:     river.bank()',
    ],
)
def test_each_style_of_traceback_is_read(frame):
    error = "AttributeError: module 'river' has no attribute 'bank'"
    assert "otter was written for" in explain_lines([*frame.split("\n"), error]).fix


@pytest.mark.parametrize(
    ("frames", "error"),
    [
        ([], "AttributeError: module 'torch.nn' has no attribute 'Relu'"),
        ([], "AttributeError: module 'torch' has no attribute 'tenosr'"),
        ([], "AttributeError: 'Attention' object has no attribute 'num_heads'"),
        ([], "AttributeError: 'DataParallel' object has no attribute 'save_pretrained'"),
        ([], "TypeError: forward() got an unexpected keyword argument 'token_type_ids'"),
        ([], "TypeError: Linear.__init__() missing 1 required positional argument: 'out_features'"),
        ([], "KeyError: 'conv1'"),
        ([], "AttributeError: 'MultiHeadAttention' object has no attribute 'dropout'"),
        (
            [("otter/a.py", "x.shape")],
            "AttributeError: 'JpegImageFile' object has no attribute 'shape'",
        ),
        ([], "RuntimeError: Expected at least 3 dimensions, got torch.Size([4, 2])"),
        (
            [("/srv/go.py", "river.bank()")],
            "AttributeError: module 'river' has no attribute 'bank'",
        ),
        ([("otter/a.py", "os.frok()")], "AttributeError: module 'os' has no attribute 'frok'"),
        ([], "AttributeError: module 'datetime' has no attribute 'now'"),
        ([], "AttributeError: module 'random' has no attribute 'randint'"),
        ([], "ImportError: cannot import name 'export_to_video' from 'diffusers'"),
        ([], "AttributeError: 'super' object has no attribute 'forward'"),
        (
            [],
            "AttributeError: partially initialized module 'mediapipe' has no attribute 'solutions' "
            "(most likely due to a circular import)",
        ),
        ([("otter/a.py", "x.dim()")], "AttributeError: 'DataLoader' object has no attribute 'dim'"),
        ([("otter/a.py", "self.go()")], "AttributeError: 'Swimmer' object has no attribute 'go'"),
        (
            [("torch/serialization.py", "find(name)")],
            "ModuleNotFoundError: No module named 'my.net'",
        ),
        ([("otter/a.py", "import mine"), ("/srv/mine.py", "1 + ''")], "TypeError: unsupported"),
        ([("otter/a.py", "rows, width = x.size()")], "ValueError: too many values to unpack"),
        ([("/srv/go.py", "swim(pace)")], "NameError: name 'pace' is not defined"),
    ],
)
def test_an_ordinary_bug_gets_no_cause(frames, error):
    assert explain_lines(traceback(*frames, error=error)).cause is None


@pytest.mark.parametrize(
    ("error", "words"),
    [
        ("ImportError: cannot import name 'StrEnum' from 'enum'", "python=3.11"),
        ("ImportError: cannot import name 'override' from 'typing' (/lib/typing.py)", "=3.12"),
        ("ModuleNotFoundError: No module named 'tomllib'", "new in Python 3.11"),
        ("ModuleNotFoundError: No module named 'telnetlib'", "python=3.12"),
        ("AttributeError: module 'inspect' has no attribute 'getargspec'", "python=3.10"),
        ("AttributeError: module 'ast' has no attribute 'Num'", "Python 3.14 dropped ast.Num"),
        ("ImportError: cannot import name 'gcd' from 'fractions'", "python=3.8"),
        ("AttributeError: module 'os' has no attribute 'fork'", "WSL"),
    ],
)
def test_the_standard_library_gives_the_python(error, words):
    found = explain_lines([error])
    assert found.cause == "python-unsupported"
    assert words in found.fix
