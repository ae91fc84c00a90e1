package config

import (
	"math"
	"reflect"
	"regexp"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/replaydiff/replaydiff/internal/usererr"
)

// parseValue reads text as the given type. The field decides the type, not YAML's
// guess, so 007, 1.10 and no keep their spelling where text is wanted.
func parseValue(text string, want reflect.Type, place Place) (any, error) {
	switch want {
	case reflect.TypeFor[Query]():
		return parseQuery(text, place)
	case reflect.TypeFor[Grant]():
		return parseGrant(text, place)
	case reflect.TypeFor[time.Duration]():
		return parseDuration(text)
	}
	switch want.Kind() {
	case reflect.String:
		return text, nil
	case reflect.Bool:
		return parseBool(text)
	case reflect.Int, reflect.Int64:
		return parseInt(text)
	case reflect.Float64:
		return parseFloat(text)
	}
	panic("config: a field has the unsupported type " + want.String())
}

// checkWhole catches text of which YAML has silently taken a part for something else.
func checkWhole(n *yaml.Node) error {
	if n.Style&yaml.TaggedStyle != 0 && !strings.HasPrefix(n.Tag, "!!") {
		return usererr.New("YAML takes %s for a tag, and the config has none", n.Tag).
			Fix("Put the text in quotes, or read a variable with ${NAME}")
	}
	if isPlain(n) && strings.HasPrefix(n.LineComment, "#>") {
		return usererr.New("YAML takes the operator #> and all after it for a comment").Fix("Write the query as a block under |")
	}
	return nil
}

func parseQuery(text string, place Place) (Query, error) {
	if strings.TrimSpace(text) == "" {
		return Query{}, usererr.New("the query is empty").Fix("Write its SQL, or remove it")
	}
	return Query{SQL: strings.TrimSpace(text), Place: place}, nil
}

var days = regexp.MustCompile(`^\d+(\.\d+)?d`)

func parseDuration(text string) (time.Duration, error) {
	if _, err := parseFloat(text); err == nil {
		return 0, usererr.New("%s has no unit", text).Fix("Write %ss for seconds or %sm for minutes", text, text)
	}
	inHours := days.ReplaceAllStringFunc(strings.ReplaceAll(text, " ", ""), func(count string) string {
		n, _ := strconv.ParseFloat(strings.TrimSuffix(count, "d"), 64) // the pattern allows only numbers
		return strconv.FormatFloat(24*n, 'f', -1, 64) + "h"
	})
	duration, err := time.ParseDuration(inHours)
	if err != nil {
		return 0, usererr.New("%q is not a length of time", text).Fix("Write it like 500ms, 90s, 2m or 1h30m")
	}
	return duration, nil
}

func parseBool(text string) (bool, error) {
	switch strings.ToLower(text) {
	case "true", "yes", "on":
		return true, nil
	case "false", "no", "off":
		return false, nil
	}
	return false, usererr.New("%q is neither true nor false", text).Fix("Write one of the two")
}

func parseInt(text string) (int64, error) {
	number, err := strconv.ParseInt(strings.ReplaceAll(text, "_", ""), 10, 64)
	if err != nil {
		return 0, usererr.New("%q is not a whole number", text).Fix("Write digits only")
	}
	return number, nil
}

func parseFloat(text string) (float64, error) {
	number, err := strconv.ParseFloat(text, 64)
	if err != nil || math.IsNaN(number) || math.IsInf(number, 0) {
		return 0, usererr.New("%q is not a number", text).Fix("Write it like 5 or 0.01")
	}
	return number, nil
}
