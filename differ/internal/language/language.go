// Package language tells which language a mail is written in.
package language

import "github.com/abadojack/whatlanggo"

// Unsure is the answer for a text that does not show its language clearly.
const Unsure = ""

// Detect returns the ISO 639-1 code of the text's language, or [Unsure].
func Detect(text string, _ []string) string {
	if info := whatlanggo.Detect(text); info.IsReliable() {
		return info.Lang.Iso6391()
	}
	return Unsure
}

// Known reports whether [Detect] can give this code.
func Known(code string) bool {
	for lang := range whatlanggo.Langs {
		if code != Unsure && lang.Iso6391() == code {
			return true
		}
	}
	return false
}

// Name returns the English name of a language, or else the code itself.
func Name(code string) string {
	for lang, name := range whatlanggo.Langs {
		if code != Unsure && lang.Iso6391() == code {
			return name
		}
	}
	return code
}
