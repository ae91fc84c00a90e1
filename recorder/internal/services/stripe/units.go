package stripe

import (
	"fmt"
	"iter"
	"regexp"
	"strings"
	"time"

	"github.com/replaydiff/replaydiff/internal/conf"
	"github.com/replaydiff/replaydiff/internal/currency"
	"github.com/replaydiff/replaydiff/internal/usererr"
	"github.com/replaydiff/replaydiff/recorder"
)

const timesHundred = "For euros or dollars, select round(… * 100) as amount."

// converts finds a query that does something to its amounts.
var converts = regexp.MustCompile(`(?i)\b1000?\b|\b0?\.01\b|\bpow|\^|cents|minor`)

// A unitCheck looks for signs that a query gives 47.00 euros where 4700 cents are meant.
type unitCheck struct {
	query conf.Query
	// Of all amounts, some are written with decimals, and some are of charges that Stripe would not have taken.
	all, decimal, tooSmall int
	example                object
}

// watch passes the rows on, and ends with an error if they show both signs.
func (u *unitCheck) watch(resource string, rows iter.Seq2[recorder.Fields, error]) iter.Seq2[recorder.Fields, error] {
	return func(yield func(recorder.Fields, error) bool) {
		for row, err := range rows {
			if u.count(resource, object(row)); !yield(row, err) {
				return
			}
		}
		if u.tooSmall > 0 && u.decimal == u.all && !converts.MatchString(u.query.SQL) {
			yield(nil, usererr.New("%s: column \"amount\" holds %s, which is in major units: as minor ones, it is less than Stripe's smallest charge",
				rowName(u.example), u.example.text("amount")).Fix(timesHundred))
		}
	}
}

func (u *unitCheck) count(resource string, row object) {
	code := strings.ToLower(row.text("currency"))
	if !row.has("amount") || currency.Decimals(code) == 0 {
		return
	}
	u.all++
	if strings.Contains(row.text("amount"), ".") {
		if u.decimal++; u.example == nil {
			u.example = row
		}
	}
	amount, _ := amountColumn(row.text("amount")) // loading reports what is wrong with it
	if n, _ := amount.Int64(); resource == "charges" && 0 < n && n < minimums[code] {
		u.tooSmall, u.example = u.tooSmall+1, row
	}
}

// warnings are for one sign alone.
func (u *unitCheck) warnings() []string {
	var sign string
	switch {
	case u.tooSmall > 0 && u.tooSmall*10 >= u.all:
		sign = fmt.Sprintf("%d of %d amounts are less than Stripe's smallest charge", u.tooSmall, u.all)
	case u.decimal > 0 && u.decimal == u.all && !converts.MatchString(u.query.SQL):
		sign = "the amounts are written with decimals"
	default:
		return nil
	}
	return []string{fmt.Sprintf("%s: %s, such as %s. They are read as minor units, and may be major ones. %s",
		u.query.Place.Path, sign, u.example.text("amount"), timesHundred)}
}

// inMajorUnits finds a person's refund that Stripe has as a hundred times as much. The map is that of [Store.newestRefunds].
func inMajorUnits(c recorder.Case, made map[[2]string]time.Time) (problems []recorder.Problem) {
	for _, a := range c.Human {
		fields := object(a.Fields)
		amount, err := amountColumn(fields.text("amount"))
		_, same := made[[2]string{fields.text("charge"), amount.String()}]
		if at := made[[2]string{fields.text("charge"), amount.String() + "00"}]; a.Kind == actionRefund && err == nil && !same && at.After(c.At) {
			problems = append(problems, recorder.Problem{
				Code: recorder.BadHistory, Kind: a.Kind, Subject: "amount",
				Message: fmt.Sprintf("The person's refund is of %s, and Stripe has it as %[1]s00 minor units.\n%s", amount, timesHundred),
			})
		}
	}
	return problems
}
