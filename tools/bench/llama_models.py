"""GGUF files for llama.cpp, each made on first use."""

import ctypes
import subprocess
import sys
from pathlib import Path

import llama_cpp as lib


@lib.llama_log_callback
def discard_log(level, text, data):
    pass


def start():
    lib.llama_log_set(discard_log, None)
    lib.llama_backend_init()


def convert(folder, dtype):
    """Q8_0 and Q4_0 are as llama-quantize makes them, which keeps Q4_0's tied head in 8 bits."""
    file = Path(folder).with_suffix(f".{dtype}.gguf")
    if file.exists():
        return file
    if dtype.startswith("q"):
        params = lib.llama_model_quantize_default_params()
        params.ftype = getattr(lib, f"LLAMA_FTYPE_MOSTLY_{dtype.upper()}")
        if status := lib.llama_model_quantize(bytes(convert(folder, "bf16")), bytes(file), ctypes.byref(params)):
            raise RuntimeError(f"llama_model_quantize returned {status}")
    else:
        # In another process, so that PyTorch's memory and thread pool stay out of this one.
        subprocess.run([sys.executable, Path(__file__).with_name("write_gguf.py"), folder, file, dtype], check=True)
    return file
