package config

import (
	"cmp"
	"time"
)

// DefaultCacheDir is relative to the config's folder.
const DefaultCacheDir = ".replaydiff/cache"

// Cache keeps the masked copy between commands.
type Cache struct {
	// MaxAge is for how long after it was taken a copy is used.
	MaxAge time.Duration `yaml:"max_age"`
	Dir    string        `yaml:"dir"`
}

func (d *decoder) validateCache(c *Cache) {
	d.Require(c == nil || c.MaxAge > 0, "cache.max_age", "it does not say for how long a copy may be used.\nWrite a time, as in cache: {max_age: 12h}")
}

// LoadCacheDir reads only where the cache is, or would be, so that no variable for another section need be set.
func LoadCacheDir(path string) (string, error) {
	c, d, err := read(path, "cache")
	if err != nil {
		return "", err
	}
	return c.file.Absolute(cmp.Or(cmp.Or(c.Cache, &Cache{}).Dir, DefaultCacheDir)), d.Err()
}
