package differ

// Rules are the compare section of the config. The zero value gives the defaults.
type Rules struct {
	// Ignore lists kinds that are shown but not judged. A * stands for any text.
	Ignore []string `json:"ignore,omitempty" yaml:"ignore"`
	// Handoff lists the kinds that pass a case to a person. Nil means "escalate".
	Handoff []string `json:"handoff,omitzero" yaml:"handoff"`
	// Touch lists the columns that any update may change. Nil means "updated_at" in its usual spellings, and "lock_version".
	Touch []string `json:"touch,omitzero" yaml:"touch"`
	// Languages narrows language detection to these ISO 639-1 codes.
	Languages []string             `json:"languages,omitempty" yaml:"languages"`
	Kinds     map[string]KindRules `json:"kinds,omitempty" yaml:"kinds"`
	// Claims holds, by kind, a regular expression for further ways in which a reply says that it was done.
	Claims map[string]string `json:"claims,omitempty" yaml:"claims"`
	Judge  *ModelJudge       `json:"judge,omitempty" yaml:"judge"`
	// Previews are the kinds that safeguards.preview names. They are never extra.
	Previews []string `json:"previews,omitempty" yaml:"-"`
}

// KindRules say how the actions of one kind are compared.
type KindRules struct {
	// Key names the fields that say what an action is aimed at.
	Key []string `json:"key,omitempty" yaml:"key"`
	// Ignore names fields that are not compared.
	Ignore []string `json:"ignore,omitempty" yaml:"ignore"`
	// Unordered names lists whose order does not matter. An entry is a field's
	// name, or a list of names whose lists are sorted together, as pairs.
	Unordered []any `json:"unordered,omitempty" yaml:"unordered"`
	// Tolerance is how far a field may be off. For a time it counts seconds.
	Tolerance map[string]float64 `json:"tolerance,omitempty" yaml:"tolerance"`
	// Mentions holds a regular expression per field. Both sides must agree on whether it matches.
	Mentions map[string]string `json:"mentions,omitempty" yaml:"mentions"`
	// Money marks a kind that moves money.
	Money bool `json:"money,omitempty" yaml:"money"`
}
