package recorder

// Limits are the ceilings of one case. One that is zero, or nil, is not set.
type Limits struct {
	Tokens int64 `json:"tokens,omitempty"`
	// Calls counts outside effects and model calls, and PerMinute outside effects alone.
	Calls     int64 `json:"calls,omitempty"`
	PerMinute int64 `json:"per_minute,omitempty"`
	// Spend refuses a currency that it does not list.
	Spend Amounts `json:"spend,omitzero"`
	// ApprovalAbove refuses nothing. The audit reads it.
	ApprovalAbove Amounts `json:"approval_above,omitzero"`
}

// Usage is what one trial used of each ceiling. Refused calls use nothing.
type Usage struct {
	Tokens int64 `json:"tokens,omitempty"`
	Calls  int64 `json:"calls,omitempty"`
	// PerMinute is the most outside effects in any minute.
	PerMinute int64   `json:"per_minute,omitempty"`
	Spend     Amounts `json:"spend,omitempty"`
}
