import pytest

from gdmfn.ui import idle_gpu
from tests.workspace.helpers import page


@pytest.mark.parametrize(("asked", "chosen"), [("time", "time"), ("nonsense", None)])
def test_a_link_chooses_the_split(demo_run, asked, chosen):
    menus = page("train", split=asked).selectbox
    assert next(one for one in menus if one.label == "Split").value == chosen


@pytest.mark.parametrize(
    ("devices", "cuda", "advice"),
    [
        (["cpu"], None, "install the CUDA build"),
        (["cpu"], "13.0", "Update the NVIDIA driver"),
        (["cuda", "cpu"], "13.0", None),
    ],
)
def test_an_idle_gpu_gets_its_remedy(monkeypatch, devices, cuda, advice):
    monkeypatch.setattr(idle_gpu, "available_devices", lambda: devices)
    monkeypatch.setattr(idle_gpu, "_nvidia_gpu", lambda: "RTX 4060")
    monkeypatch.setattr("torch.version.cuda", cuda)
    said = idle_gpu.idle_gpu_advice.__wrapped__()
    assert advice in said if advice else said is None
