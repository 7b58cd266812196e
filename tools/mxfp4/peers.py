"""MXFP4 and MXFP8 by compressed-tensors, torchao, gguf and transformers.

Reads a JSON list of questions on standard input (see main.ts), and prints an answer for each. Arrays are in base64.
"""

import json
import sys
from base64 import b64decode, b64encode
from importlib.metadata import version

import gguf
import numpy as np
import torch
from compressed_tensors.compressors.mxfp4.base import MXFP4PackedCompressor
from compressed_tensors.quantization import QuantizationConfig, preset_name_to_scheme
from compressed_tensors.quantization.utils.helpers import calculate_qparams
from torchao.prototype.mx_formats.config import ScaleCalculationMode
from torchao.prototype.mx_formats.mx_tensor import to_dtype, to_mx
from transformers import CompressedTensorsConfig
from transformers.integrations.mxfp4 import convert_moe_packed_tensors

SCHEME = preset_name_to_scheme("MXFP4A16", ["Linear"])
ELEMENTS = {"mxfp4": torch.float4_e2m1fn_x2, "mxfp8": torch.float8_e4m3fn}
TORCHAO_CASES = [("mxfp4", "floor"), ("mxfp4", "rceil"), ("mxfp8", "even"), ("mxfp8", "floor"), ("mxfp8", "rceil")]


def unpack(text, dtype=torch.uint8):
    return torch.frombuffer(bytearray(b64decode(text)), dtype=dtype)


def pack(array):
    return b64encode(torch.as_tensor(array).contiguous().view(torch.uint8).numpy().tobytes()).decode()


def tensors(parts):
    return {name: unpack(part["data"]).view(part["shape"]) for name, part in parts.items()}


def encoding(peer, format, rule, packed, scales, values):
    arrays = {"packed": pack(packed), "scales": pack(scales), "values": pack(values.float())}
    return {"peer": f"{peer} {version(peer)}", "format": format, "scaleRule": rule, **arrays}


def by_compressed_tensors(weight):
    blocks = weight.unflatten(1, (-1, 32))
    scale, _ = calculate_qparams(blocks.amin(-1), blocks.amax(-1), SCHEME.weights)
    state = MXFP4PackedCompressor.compress({"weight": weight.clone(), "weight_scale": scale}, SCHEME)
    values = MXFP4PackedCompressor.decompress(state, SCHEME)["weight"]
    return encoding("compressed-tensors", "mxfp4", "even", state["weight_packed"], state["weight_scale"], values)


def by_torchao(weight, format, rule):
    scales, packed = to_mx(weight, ELEMENTS[format], 32, ScaleCalculationMode[rule.upper()])
    values = to_dtype(packed, scales, ELEMENTS[format], 32, torch.float32)
    return encoding("torchao", format, rule, packed, scales, values)


def by_gguf(weight):
    kind = gguf.GGMLQuantizationType.MXFP4
    # It does not clamp its scale, so it overflows on tiny blocks. Its answer for those is not used.
    with np.errstate(all="ignore"):
        data = gguf.quantize(weight.numpy(), kind)
        return {"type": int(kind), "data": pack(data), "values": pack(gguf.dequantize(data, kind))}


def read_layouts(question):
    scheme = CompressedTensorsConfig.from_dict(question["config"]).quantization_config.config_groups["group_0"]
    compressed = MXFP4PackedCompressor.decompress(tensors(question["compressedTensors"]), scheme)["weight"]

    parts = tensors(question["gptOss"])
    # transformers holds experts as [expert, in, out].
    experts = convert_moe_packed_tensors(parts["down_proj_blocks"], parts["down_proj_scales"], dtype=torch.float32)

    tensor = question["gguf"]
    kind = gguf.GGMLQuantizationType(tensor["type"])
    shape = gguf.quant_shape_to_byte_shape(tensor["dimensions"][::-1], kind)
    return {
        "compressedTensors": pack(compressed.float()),
        "gptOss": pack(experts.transpose(1, 2)),
        "gguf": pack(gguf.dequantize(unpack(tensor["data"]).view(shape).numpy(), kind)),
    }


def answer(question):
    weight = unpack(question["values"], torch.float32).view(-1, question["width"])
    config = QuantizationConfig(config_groups={"group_0": SCHEME}, format="mxfp4-pack-quantized")
    return {
        "versions": {name: version(name) for name in ["compressed-tensors", "torchao", "gguf", "transformers"]},
        "encoded": [by_compressed_tensors(weight), *(by_torchao(weight, *case) for case in TORCHAO_CASES)],
        "read": read_layouts(question),
        "gguf": by_gguf(weight),
        "config": config.model_dump(mode="json"),
    }


if __name__ == "__main__":
    json.dump([answer(question) for question in json.load(sys.stdin)], sys.stdout)
