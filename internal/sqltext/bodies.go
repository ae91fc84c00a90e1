package sqltext

import "strings"

// bodies finds the strings that hold SQL or PL/pgSQL code.
func (r *rewriter) bodies() map[int]bool {
	bodies := map[int]bool{}
	for i := 0; i < len(r.tokens); i++ {
		block := r.at(i).is("do") && (r.at(i+1).kind == literal || r.at(i+1).is("language"))
		routine := r.at(i).is("function", "procedure") && (r.at(i-1).is("create") || r.follows(i-2, "or", "replace"))
		if !block && !routine {
			continue
		}
		body, language, end := r.routine(i, block)
		if body > 0 && (language == "sql" || language == "plpgsql" || language == "" && block) {
			bodies[body] = true
		}
		i = end
	}
	return bodies
}

// routine reads the DO block or the definition that starts at token i, to its end.
func (r *rewriter) routine(i int, block bool) (body int, language string, end int) {
	for depth := 0; i < len(r.tokens) && !r.at(i).is(";"); i++ {
		switch t := r.at(i); {
		case t.is("("):
			depth++
		case t.is(")"):
			depth--
		case depth > 0:
		case t.is("language") && !r.at(i+1).is("language", "as", "(", ".") && !r.at(i-1).is("."):
			i++
			language = strings.ToLower(strings.Trim(r.at(i).text, `'"`))
		case t.kind == literal && (block || r.at(i-1).is("as")):
			body = i
		}
	}
	return body, language, i
}

func (r *rewriter) rewriteBody(i, depth int) {
	t := r.at(i)
	code, ok := t.value()
	if !ok {
		return
	}
	if rewritten := rewriteClock(code, depth+1); rewritten != code {
		r.replace(t.start, t.end, t.withValue(rewritten))
	}
}
