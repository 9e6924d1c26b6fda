"""From a question and a text to answers: features, decoding, calibration and `Reader`."""
