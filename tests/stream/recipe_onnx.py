"""Feeds a real model from the folder that docs/recipes.md writes: `make recipe-onnx`."""

import sys
import tempfile
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
from huggingface_hub import hf_hub_download
from recipes import run_recipes


def main() -> None:
    model = hf_hub_download("Xenova/all-MiniLM-L6-v2", "onnx/model.onnx")
    session = onnxruntime.InferenceSession(model)
    with tempfile.TemporaryDirectory() as folder:
        run_recipes(Path(folder))
        inputs = {
            expected.name: onnx.numpy_helper.to_array(
                onnx.load_tensor(f"{folder}/test_data_set_0/input_{number}.pb")
            )
            for number, expected in enumerate(session.get_inputs())
        }
    (hidden,) = session.run(None, inputs)
    # With a right mask, the padded sequence gives what it gives alone.
    (alone,) = session.run(None, {name: value[1:, :9] for name, value in inputs.items()})
    error = np.abs(hidden[1, :9] - alone[0]).max()
    print(f"output {hidden.shape}, std {hidden.std():.2f}; padding changes it by {error:.1e}")
    sys.exit(not (np.isfinite(hidden).all() and hidden.std() > 0 and error < 1e-4))


if __name__ == "__main__":
    main()
