package config

// Stripe says which Stripe the agent talks to, and holds the queries that fill it. Any query may be empty.
type Stripe struct {
	// Mode is embedded or test.
	Mode string `yaml:"mode"`
	// Key and URL are test mode's. Read them through [Config.ExpandStripe].
	Key string `yaml:"key" expand:"later"`
	URL string `yaml:"url" expand:"later"`

	Charges       Query `yaml:"charges"`
	Refunds       Query `yaml:"refunds"`
	Disputes      Query `yaml:"disputes"`
	Customers     Query `yaml:"customers"`
	Subscriptions Query `yaml:"subscriptions"`
}

// ExpandStripe returns the section with test mode's ${NAME}s read. In embedded mode Key and URL are empty.
func (c *Config) ExpandStripe() (Stripe, error) {
	stripe, late := c.Stripe, c.checker()
	stripe.Key, stripe.URL = "", ""
	if stripe.Mode == "test" {
		stripe.Key, stripe.URL = late.Expand("stripe.key", c.Stripe.Key), late.Expand("stripe.url", c.Stripe.URL)
	}
	return stripe, late.Err()
}

func (d *decoder) validateStripe(s Stripe) {
	d.RequireOneOf("stripe.mode", s.Mode, "embedded", "test")
	d.Require(s.Mode != "test" || s.Key != "", "stripe.key", "test mode has no key.\nGive key: ${STRIPE_TEST_KEY}")
}
