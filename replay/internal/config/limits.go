package config

import (
	"maps"
	"regexp"
	"slices"

	"github.com/replaydiff/replaydiff/recorder"
)

var currencyCode = regexp.MustCompile(`^[a-z]{3}$`)

// Limits are the ceilings of one case. A ceiling that is not given is zero, or nil.
type Limits struct {
	Tokens    int64 `yaml:"tokens"`
	Calls     int64 `yaml:"calls"`
	PerMinute int64 `yaml:"per_minute"`
	// Spend and ApprovalAbove are in minor units.
	Spend         recorder.Amounts `yaml:"spend"`
	ApprovalAbove recorder.Amounts `yaml:"approval_above"`
}

func (d *decoder) validateLimits(l Limits) {
	d.requireCeiling("limits.tokens", l.Tokens)
	d.requireCeiling("limits.calls", l.Calls)
	d.requireCeiling("limits.per_minute", l.PerMinute)
	d.requireAmounts("limits.spend", l.Spend)
	d.requireAmounts("limits.approval_above", l.ApprovalAbove)
}

func (d *decoder) requireCeiling(path string, ceiling int64) {
	_, given := d.written[path]
	d.Require(!given || ceiling > 0, path, "%d is no ceiling.\nWrite 1 or more, or remove the key", ceiling)
}

func (d *decoder) requireAmounts(path string, amounts recorder.Amounts) {
	for _, currency := range slices.Sorted(maps.Keys(amounts)) {
		d.Require(currencyCode.MatchString(currency), path+"."+currency, "this is not a currency's code.\nWrite three small letters, such as eur")
		d.Require(amounts[currency] >= 0, path+"."+currency, "the amount is negative.\nWrite it in minor units, such as 50000 for EUR 500")
	}
}
