package desk

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
)

var timeLayouts = []string{
	time.RFC3339, "2006-01-02T15:04:05Z0700", "2006-01-02 15:04:05Z07:00", "2006-01-02 15:04:05 -0700", "2006/01/02 15:04:05 -0700",
	"2006-01-02 15:04:05 UTC", "2006-01-02T15:04:05", time.DateTime, time.DateOnly,
}

// Time reads ISO text or Unix seconds. It is zero for anything else.
func Time(value any) time.Time {
	spelling := Text(value)
	if seconds, err := strconv.ParseFloat(spelling, 64); err == nil && seconds > 0 && seconds < 1e11 {
		return time.Unix(int64(seconds), 0).UTC()
	}
	for _, layout := range timeLayouts {
		if at, err := time.Parse(layout, spelling); err == nil && at.Year() >= 1970 && at.Year() < 9999 {
			return at.UTC().Truncate(time.Microsecond)
		}
	}
	return time.Time{}
}

// Object gives a JSON object's members, or none.
func Object(value any) map[string]any {
	object, _ := value.(map[string]any)
	return object
}

// Objects gives the objects in a JSON array.
func Objects(value any) (objects []map[string]any) {
	items, _ := value.([]any)
	for _, item := range items {
		if object := Object(item); object != nil {
			objects = append(objects, object)
		}
	}
	return objects
}

// Text spells a JSON scalar, such as an id that may be a number or a string. Anything else is empty.
func Text(value any) string {
	switch value := value.(type) {
	case nil, map[string]any, []any, []string:
		return ""
	case string:
		return value
	}
	return fmt.Sprint(value)
}

// List gives a list's members as text: sorted, and each once.
func List(value any) []string {
	list, _ := value.([]string)
	list = slices.Clone(list)
	if items, ok := value.([]any); ok {
		for _, item := range items {
			list = append(list, Text(item))
		}
	}
	slices.Sort(list)
	return slices.DeleteFunc(slices.Compact(list), func(item string) bool { return item == "" })
}

// Without gives the members of a list that are not in another.
func Without(list, others []string) []string {
	return slices.DeleteFunc(slices.Clone(list), func(item string) bool { return slices.Contains(others, item) })
}

// spell gives equal values one spelling. Empty ones and a box that is not ticked are all no value.
func spell(value any) string {
	if value == false {
		return ""
	}
	return Text(value) + strings.Join(List(value), "\n")
}

// Same reports whether two values of a field mean the same.
func Same(x, y any) bool { return spell(x) == spell(y) }
