"""Search a folder of documents: storage, retrieval and `Index`."""
