package config

import (
	"maps"
	"slices"
)

// An Import is a file that becomes the table imports.<name>.
type Import struct {
	File string `yaml:"file"`
	// Timezone is that of the times that name none.
	Timezone string `yaml:"timezone"`
	// Types gives the type of each column that is not text.
	Types map[string]string `yaml:"types"`
}

func (d *decoder) validateImports(imports map[string]Import) {
	for _, name := range slices.Sorted(maps.Keys(imports)) {
		d.require(imports[name].File != "", "imports."+name+".file", "no file is named.\nWrite one such as file: tickets.csv")
	}
}
