"""The choice of device and number format. Stand-ins play the GPU, so no test needs one."""

from pathlib import Path

import llvmlite.binding
import pytest
import torch

from sevens_env import SevensError
from sevens_training.ranks import process_group
from sevens_training.ranks.hardware import choose_device, fastest_dtype
from sevens_training.training import TrainConfig, scaling

CPU, GPU = torch.device("cpu"), torch.device("cuda")
NO_KERNELS = "CUDA error: no kernel image is available for execution on the device"


@pytest.fixture
def working_gpu(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch, "ones", lambda size, device: torch.zeros(size))


@pytest.fixture
def gpu_without_kernels(monkeypatch, working_gpu):
    def fail(size, device):
        raise RuntimeError(f"{NO_KERNELS}\nFor debugging consider passing CUDA_LAUNCH_BLOCKING=1")

    monkeypatch.setattr(torch, "ones", fail)


@pytest.mark.usefixtures("working_gpu")
@pytest.mark.parametrize(("name", "device"), [("auto", GPU), ("cuda", GPU), ("cpu", CPU)])
def test_a_working_gpu_is_used_unless_the_cpu_is_asked_for(name, device):
    assert choose_device(name) == device


@pytest.mark.usefixtures("working_gpu")
def test_a_rank_selects_its_own_gpu_before_it_opens_any(monkeypatch):
    calls = []
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 4)
    monkeypatch.setattr(torch.cuda, "set_device", calls.append)
    monkeypatch.setattr(torch, "ones", lambda size, device: calls.append("use") or torch.zeros(1))
    monkeypatch.setattr(process_group.dist, "is_initialized", lambda: True)
    monkeypatch.setattr(process_group, "DistributedGroup", lambda sums: None)
    process_group.join("auto", 2, 4)
    monkeypatch.setenv("TORCHELASTIC_RUN_ID", "job")
    monkeypatch.setenv("LOCAL_RANK", "3")
    choose_device("auto")
    assert calls == [2, "use", 3, "use"]


@pytest.mark.usefixtures("working_gpu")
@pytest.mark.parametrize(
    ("method", "expected"), [("ppo", (1, "auto")), ("policy_iteration", (16, "cpu"))]
)
def test_one_gpu_does_not_keep_policy_iteration_from_the_cores(monkeypatch, method, expected):
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)
    monkeypatch.setattr(scaling, "usable_cores", lambda: 16)
    monkeypatch.setattr(scaling, "require_memory", lambda *_: None)
    count = scaling.default_processes(TrainConfig(method=method, tables=256), "auto")
    device = scaling.device_for_processes(TrainConfig(method=method, processes=count), "auto")
    assert (count, device) == expected


@pytest.mark.usefixtures("gpu_without_kernels")
def test_auto_passes_over_a_gpu_that_the_build_has_no_kernels_for():
    with pytest.warns(UserWarning, match=rf"\({NO_KERNELS}\), so the CPU is used"):
        assert choose_device("auto") == CPU


@pytest.mark.usefixtures("gpu_without_kernels")
def test_asking_for_such_a_gpu_is_an_error_that_names_the_cause():
    with pytest.raises(SevensError, match=rf"cannot compute on this GPU \({NO_KERNELS}\): use"):
        choose_device("cuda")


@pytest.mark.filterwarnings("error")
def test_auto_takes_the_cpu_quietly_where_there_is_no_gpu(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    assert choose_device("auto") == CPU


@pytest.mark.parametrize(("gpu", "dtype"), [((7, 5), torch.float32), ((8, 0), torch.bfloat16)])
def test_a_gpu_uses_bfloat16_only_if_it_has_it(monkeypatch, gpu, dtype):
    monkeypatch.setattr(torch.version, "hip", None)
    monkeypatch.setattr(torch.cuda, "get_device_capability", lambda device: gpu)
    assert fastest_dtype(GPU) == dtype


@pytest.mark.skipif(not Path("/proc/cpuinfo").exists(), reason="needs Linux's list of features")
def test_this_cpu_uses_bfloat16_only_if_it_has_it():
    has_it = bool({"avx512_bf16", "amx_bf16"} & set(Path("/proc/cpuinfo").read_text().split()))
    assert fastest_dtype(CPU) == (torch.bfloat16 if has_it else torch.float32)


def test_a_cpu_whose_features_cannot_be_read_uses_float32(monkeypatch):
    def fail():
        raise RuntimeError("failed to get host cpu features.")

    monkeypatch.setattr(llvmlite.binding, "get_host_cpu_features", fail)
    assert fastest_dtype(CPU) == torch.float32
