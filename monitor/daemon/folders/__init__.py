"""Finding what has changed in a lab's folders."""
