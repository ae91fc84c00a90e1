package saved

// Exported marks an object that was made of a row of the dashboard's exports.
const Exported = "_exported"
