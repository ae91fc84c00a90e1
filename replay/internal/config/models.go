package config

// Models configures the model gateway. Read it through [Config.ExpandModels].
type Models struct {
	OpenAI    *Model `yaml:"openai" expand:"later"`
	Anthropic *Model `yaml:"anthropic" expand:"later"`
	// Cache is the folder of recorded replies.
	Cache string `yaml:"cache"`
	// Mode is record, replay or live.
	Mode string `yaml:"mode"`
}

// A Model is one provider's API.
type Model struct {
	URL string `yaml:"url"`
	Key string `yaml:"key"`
}

// ExpandModels returns the section with its ${NAME}s read. A replay needs no
// address or key, so under that mode the providers are empty.
func (c *Config) ExpandModels() (Models, error) {
	models, late := c.Models, c.checker()
	expand := func(path string, m *Model) *Model {
		switch {
		case m == nil:
			return nil
		case models.Mode == "replay":
			return &Model{}
		}
		return &Model{URL: late.Expand(path+".url", m.URL), Key: late.Expand(path+".key", m.Key)}
	}
	models.OpenAI, models.Anthropic = expand("models.openai", models.OpenAI), expand("models.anthropic", models.Anthropic)
	return models, late.Err()
}

func (d *decoder) validateModels(m Models) {
	d.RequireOneOf("models.mode", m.Mode, "record", "replay", "live")
	d.Require(m.Mode != "replay" || m.Cache != "", "models.cache", "there is nothing to replay from.\nName the folder, as in cache: model-cache")
}
