"""A transformer's tokenizer, from `tokenizer.json` or from BERT's older `vocab.txt`."""

import json
from pathlib import Path

from tokenizers import Tokenizer
from tokenizers.implementations.bert_wordpiece import BertWordPieceTokenizer

from slqa.errors import ModelError
from slqa.runtime.pretrained import CASING, TOKENIZER, VOCABULARY
from slqa.text.encodings import decode


def write_tokenizer(files: dict[str, Path], path: Path) -> None:
    source = files.get(TOKENIZER) or files[VOCABULARY]
    try:
        text = decode(source.read_bytes())
        if TOKENIZER in files:
            Tokenizer.from_str(text)
        else:
            text = _word_pieces(text, files.get(CASING))
    except Exception as error:  # `tokenizers` raises nothing narrower
        raise ModelError(f"cannot make a tokenizer of {source} ({error}); copy it again") from error
    path.write_bytes(text.encode())


def _word_pieces(vocabulary: str, casing: Path | None) -> str:
    config = json.loads(decode(casing.read_bytes())) if casing else {}
    marks = {key: config[key] for key in ("cls_token", "sep_token", "unk_token") if key in config}
    pieces = vocabulary.removesuffix("\n").split("\n")  # `splitlines` would cut some pieces in two
    tokenizer = BertWordPieceTokenizer(
        {piece.removesuffix("\r"): number for number, piece in enumerate(pieces)},
        lowercase=config.get("do_lower_case", True),
        strip_accents=config.get("strip_accents"),
        **{key: mark["content"] if isinstance(mark, dict) else mark for key, mark in marks.items()},
    )
    return str(tokenizer.to_str())
