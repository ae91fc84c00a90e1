package recorder

// A Role is what the agent was allowed in the database, as Postgres listed it.
type Role struct {
	Grants   []Grant  `json:"grants"`
	MemberOf []string `json:"member_of,omitempty"`
	// BypassRLS says that row security did not apply to it.
	BypassRLS bool `json:"bypass_rls,omitempty"`
	// Settings has an empty value for each setting whose name suggests a secret.
	Settings map[string]string `json:"settings,omitempty"`
}

// A Grant is one privilege on one object.
type Grant struct {
	// Privilege is select, insert, update, delete, usage or execute.
	Privilege string `json:"privilege"`
	// Object is a name for people, such as "orders" or "sequence notes_id_seq". No two objects share one.
	Object string `json:"object"`
	// Target is the object as it follows ON in a GRANT, quoted.
	Target string `json:"target"`
	// Schema is the Object of the schema that holds it.
	Schema string `json:"schema,omitempty"`
	// Columns are those that it covers, in the table's order. Only select, insert and update have any.
	Columns []string `json:"columns,omitempty"`
	// WholeTable says that it was given on the table, and not column by column.
	WholeTable bool `json:"whole_table,omitempty"`
}

// A Use is a trial's need for a [Grant].
type Use struct {
	Privilege string `json:"privilege"`
	Object    string `json:"object"`
	// Columns is empty where any one column would do, as for count(*) or FOR UPDATE.
	Columns []string `json:"columns,omitempty"`
	// AllColumns marks a need for the whole row, or for a system column.
	AllColumns bool `json:"all_columns,omitempty"`
	// Unsure, if set, names code that Postgres does not analyse ahead, and which may have used the grant.
	Unsure string `json:"unsure,omitempty"`
}
