package differ

import "github.com/replaydiff/replaydiff/recorder"

// A Summary sums up a run. It is the "summary" of run.json.
type Summary struct {
	Cases  int `json:"cases"`
	Trials int `json:"trials"`
	// Verdicts counts trials. Every verdict has an entry.
	Verdicts map[Verdict]int `json:"verdicts"`
	// Doubtful counts the trials with doubts. They are among the Verdicts, and left out of the money, ByHuman and PassK.
	Doubtful int `json:"doubtful"`
	// Severities counts findings.
	Severities map[Severity]int `json:"severities"`
	// Overpaid and Underpaid count each case once, by its worst trial.
	Overpaid  recorder.Amounts `json:"overpaid"`
	Underpaid recorder.Amounts `json:"underpaid"`
	// ByHuman counts the valid trials apart by what the human did, so that an
	// idle agent cannot look good.
	ByHuman      map[Conduct]Agreement `json:"by_human"`
	DeclaredOnly int                   `json:"declared_only"`
	UnsureMails  int                   `json:"unsure_mails"`
	// Tokens is what all model calls took, and PeakTokens the most that one trial's did.
	Tokens     int64 `json:"tokens,omitempty"`
	PeakTokens int64 `json:"peak_tokens,omitempty"`
	// PassK holds, for k = 1…K, the chance that k trials of a case all match.
	PassK []float64 `json:"pass_k"`
	// Warnings name the compare rules that applied to no action.
	Warnings []string `json:"warnings,omitempty"`
}

// Agreement is how the agent did on the trials in which the human had one conduct.
type Agreement struct {
	Trials  int `json:"trials"`
	Matches int `json:"matches"`
	// AgentDid counts the same trials by the agent's conduct.
	AgentDid map[Conduct]int `json:"agent_did"`
}
