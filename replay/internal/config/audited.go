package config

// LoadForAudit reads the safeguards and limits sections. Of the others it checks only the keys, so their variables need not be set.
func LoadForAudit(path string) (*Config, error) {
	limits, d, err := read(path, "limits")
	if err != nil {
		return nil, err
	}
	if d.validateLimits(limits.Limits); d.Err() != nil {
		return nil, d.Err()
	}
	c, d, err := read(path, "safeguards")
	if err != nil {
		return nil, err
	}
	c.Limits, c.Safeguards.Tools = limits.Limits, c.file.Absolute(c.Safeguards.Tools)
	return c, d.Err()
}
