package kinds

// HTTP starts the kind of a write to a stub. The stub's name follows.
const HTTP = "http."
