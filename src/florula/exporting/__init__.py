"""`export`: a model as one ONNX graph."""
