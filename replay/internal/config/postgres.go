package config

// Postgres says where the throwaway server comes from.
type Postgres struct {
	// Provider is auto, local, docker, download or server.
	Provider string `yaml:"provider"`
	// Bin is the folder of PostgreSQL's programs. Empty means to look for them.
	Bin string `yaml:"bin"`
	// Image is the docker provider's. Empty means the official one of the source's version.
	Image string `yaml:"image"`
	// URL is the server provider's.
	URL string `yaml:"url"`
}

func (d *decoder) validatePostgres(p Postgres) {
	d.RequireOneOf("postgres.provider", p.Provider, "auto", "local", "docker", "download", "server")
	d.Require(p.Provider != "server" || p.URL != "", "postgres.url", "the server provider has no address.\nGive url: ${SCRATCH_POSTGRES_URL}")
	d.Require(p.Provider == "server" || p.URL == "", "postgres.url", "only the server provider takes an address.\nAdd provider: server")
}

// ExpandPostgres returns the section with its variables read.
func (c *Config) ExpandPostgres() (Postgres, error) {
	postgres, late := c.Postgres, c.checker()
	postgres.Image = late.Expand("postgres.image", postgres.Image)
	postgres.URL = late.Expand("postgres.url", postgres.URL)
	return postgres, late.Err()
}
