import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from knowngood.cuda import compat
from knowngood.cuda.compat import names, tables
from knowngood.system.errors import InputError


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        *((text, "11.1") for text in ("11.1", " 11.1.1 ", "cuda11.1", "CUDA 11.1", "cu111")),
        ("V11.1.105", "11.1"),
        ("cu92", "9.2"),
        ("12", "12.0"),
        ("cuda12", "12.0"),
        ("13.10", "13.10"),
        ("14", "14.0"),
    ],
)
def test_cuda_spellings(text, expected):
    assert compat.parse_cuda(text) == expected


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        ("11.10", 'no CUDA 11.10. Did you mean "11.1"'),
        ("12.7", "some drivers report it. The nearest are 12.6 and 12.8"),
        ("11.9", "nearest are 11.8 and 12.0"),
        ("8.0", "oldest toolkit supported is 9.0"),
        *((text, "not a CUDA version") for text in ("", "latest", "111", "86", "11,1", "١٢")),
    ],
)
def test_cuda_refusals(text, advice):
    with pytest.raises(InputError, match=advice):
        compat.parse_cuda(text)


NAMES = {
    21: "Quadro 1000M; GeForce GT 610",
    30: "GRID K520; GTX 680; GTX 780M; Quadro K2000D; Tesla K10.G2.8GB",
    35: "Tesla K40m; Tesla K20Xm; GTX 780 Ti; GeForce GTX TITAN; Titan Black; GT 710",
    37: "K80; Tesla K80",
    50: "GTX 750 Ti; GTX 960M; Quadro K2200; Quadro M2000M; GeForce 940MX; Tesla M10; MX130; "
    "GeForce GTX 960A",
    52: "GTX 960; GTX 980M; GeForce GTX TITAN X; Quadro M2000; GRID M60-8Q; Tesla M40 24GB; "
    "Titan X Maxwell",
    60: "P100; Tesla P100-PCIE...; Quadro GP100",
    61: "1080 Ti; GeForce GTX 108...; TITAN Xp; TITAN X (Pascal); NVIDIA TITAN X ...; Quadro "
    "P1000; P106-100; Tesla P40; GeForce MX250; titanxp; GTX Titan Xp; GTX TITAN X (Pascal)",
    70: "V100; Tesla V100S-PCI...; TITAN V; GRID V100DX-32Q; NVIDIA Tesla V1...; Volta; "
    "teslav100; NVIDIA(R) Tesla(R) V100; 8 x V100",
    75: "T4; tesla_t4; NVIDIA T4G; GeForce RTX 208...; Quadro RTX 6000; Quadro RTX 4000 with "
    "Max-Q Design; GTX 1660 SUPER; NVIDIA T400 4GB; TITAN RTX; GRID RTX6000P-24Q",
    80: "A100; NVIDIA A100-SXM4-40GB; A100-SXM...; NVIDIA A100 80G...; NVIDIA A100-SXM4-40GB "
    "MIG 1g.5gb; A30; NVIDIA A800-SXM4-80GB; GRID A100D-40C; NVIDIA PG509-210",
    86: "sm_86; SM86; 8.6; 86; compute_86; RTX 3090; rtx3090; 3090; NVIDIA GeForce RTX 3080 "
    "Ti; GeForce RTX 3050Ti Laptop GPU; RTX 2050; A10; NVIDIA A10G; NVIDIA A10-24Q; "
    "A6000; RTX A1000; NVIDIA RTX A400; A4000; nvidia-a40; GA102 [GeForce RTX 3090] (rev "
    "a1); NVIDIA GeForce RTX 3...; NVIDIA RTXA6000-48Q; (8, 6); compute capability 8.6",
    87: "Orin (nvgpu); Jetson Orin Nano",
    89: "RTX 4090 D; NVIDIA RTX 6000 Ada Generation; NVIDIA RTX 4000 SFF Ada ...; L4; L40S; "
    "NVIDIA GeForce RTX 3050 A Laptop GPU; Ada Lovelace; NVIDIA RTX 5000...; NVIDIA L20; "
    "NVIDIA L20-8Q; L20x4",
    90: "H100; NVIDIA H100 80GB HBM3; H200 NVL; NVIDIA GH200 480GB; NVIDIA H20-3e; sm_90a; Hopper; "
    "NVIDIA L20X; NVIDIA H20Z; NVIDIA H100L-4C; 8xH100",
    100: "B200; NVIDIA GB200; 10.0; 100; NVIDIA L20C",
    103: "NVIDIA B300 SXM6 AC; GB300",
    120: "RTX 5090; 12.0; NVIDIA RTX PRO 6000 Blac...; RTX PRO 4000 Blackwell; NVIDIA RTX 6000D; "
    "RTX 6000 Pro; NVIDIA RTX Pro 6000 Blackwell DC-4-96Q",
    121: "NVIDIA GB10; DGX Spark",
    130: "sm130",
}


@pytest.mark.parametrize("sm", NAMES)
def test_gpu_spellings(sm):
    found = {text: compat.parse_gpu(text) for text in NAMES[sm].split("; ")}
    assert found == dict.fromkeys(found, f"sm{sm}")


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        ("RTX 6000", "could be sm75 or sm89"),
        ("Titan X", "could be sm52 or sm61"),
        ("6000", "could be sm75 or sm89"),
        ("GT 730", "could be sm21 or sm35"),
        ("RTX 3090, RTX 4090", "could be sm86 or sm89"),
        ("A100 and V100", "could be sm70 or sm80"),
        *(
            (text, "Unknown GPU")
            for text in ("NVIDIA L20Z", "RTX A6000 Ada", "RTX 5000 Blackwell", "GTX Titan V")
        ),
        ("ampere", "could be sm80 or sm86"),
        ("NVIDIA GeForce ...", "many GPUs"),
        ("sm85", "No GPU has the compute capability"),
        ("RTX 3095", 'Did you mean "GeForce RTX 30'),
        *(
            (text, "Unknown GPU")
            for text in ("cpu", "", "Titan", "Radeon RX 580", "Graphics Device")
        ),
    ],
)
def test_a_gpu_is_never_guessed(text, advice):
    with pytest.raises(InputError, match=advice) as raised:
        compat.parse_gpu(text)
    assert "compute_cap" in str(raised.value)


def test_every_listed_name_finds_itself_whole_or_cut_anywhere():
    for model in names.models():
        assert model.sm in tables.architectures()
        assert model.sm in names.generations(f"NVIDIA {model.name}"), model
        for end in range(1, len(model.name) if model.kind != "rare" else 0, 3):
            found = names.generations(f"NVIDIA {model.name[:end]}...")
            assert len(found) != 1 or found == (model.sm,), model.name[:end]


def test_the_driver_narrows_a_cut_name():
    assert names.generations("GeForce GTX TIT...") == (35, 52)
    assert names.generations("GeForce GTX TIT...", 535) == (52,)


@pytest.mark.parametrize("text", ["r535", "R535", "535", "535.104.05", "535.104", " 535.xx "])
def test_driver_spellings(text):
    assert compat.parse_driver_branch(text) == 535


@pytest.mark.parametrize("text", ["", "any", "12.2", "53", "535.", "535-server"])
def test_driver_refusals(text):
    with pytest.raises(InputError, match="not an NVIDIA driver"):
        compat.parse_driver_branch(text)


@settings(derandomize=True, max_examples=150, deadline=None, database=None)
@given(st.text() | st.text("0123456789.smcur_ []RTX", max_size=9))
def test_any_text_is_read_or_refused(text):
    for parse in (compat.parse_cuda, compat.parse_gpu, compat.parse_driver_branch):
        try:
            once = parse(text)
        except InputError:
            continue
        assert parse(str(once)) == once
