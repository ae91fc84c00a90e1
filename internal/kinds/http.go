package kinds

// HTTP, followed by a stub's name, is the kind of a write to that stub.
const HTTP = "http."
