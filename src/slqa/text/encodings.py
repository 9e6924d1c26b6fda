"""Decode files as people save them."""


def decode(data: bytes) -> str:
    return data.decode("utf-8-sig")
