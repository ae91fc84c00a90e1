package mask

import "strings"

// A walker passes each text in a row's values, at any depth, to change.
type walker struct {
	rules  rules
	hints  hints
	change func(text string, k kind) string
}

func (m *masker) walker(h hints, change func(string, kind) string) walker {
	return walker{m.rules, h, change}
}

// A node is a part of a JSON or YAML document. A list has no keys, and a scalar no values either.
type node struct {
	text             string
	isText, isNumber bool
	keys, values     []*node
	// set replaces a scalar; with nil, by null.
	set func(text *string)
}

func looksStructured(text string) bool {
	text = strings.TrimLeft(text, " \t\r\n")
	return text != "" && strings.ContainsRune(`{["`, rune(text[0])) || strings.HasPrefix(text, "---")
}

func (w walker) cell(text string, f form, k kind) string {
	switch f {
	case lexemesForm:
		return w.change(text, lexemes)
	case plainForm:
		return w.text(text, k)
	}
	return w.document(text, k)
}

// text looks inside a text that is a document, unless its mask replaces all of it anyway.
func (w walker) text(text string, k kind) string {
	if k == prose && strings.HasPrefix(text, "---") { // a message, however much it is like YAML
		return w.change(text, k)
	}
	if (k == none || k == prose) && looksStructured(text) {
		return w.document(text, k)
	}
	return w.change(text, k)
}

func (w walker) document(text string, k kind) string {
	root, render := parseJSON(text)
	if root == nil {
		root, render = parseYAML(text)
	}
	if root == nil {
		return w.change(text, k)
	}
	w.visit(root, k)
	return render()
}

// shortestNumber spares the ids and amounts in a document that equal a masked value by chance.
const shortestNumber = 7

// staysNumber tells whether a number's mask can be written as one.
func (n *node) staysNumber(mask *string) bool {
	return n.isNumber && mask != nil && countDigits(*mask) == len(*mask) && !strings.HasPrefix(*mask, "0")
}

// visit hands a key's kind down, since audit rows hold [old, new] or {old: …, new: …} under it.
func (w walker) visit(n *node, k kind) {
	if n.isText || n.isNumber && k != none {
		replace(n, w.text(n.text, k), k)
	} else if whole := strings.TrimSuffix(n.text, ".0"); n.isNumber && len(whole) >= shortestNumber && countDigits(whole) == len(whole) {
		if masked := w.change(whole, none); masked != whole {
			n.set(&masked)
		}
	} else if n.set != nil && k == null {
		n.set(nil)
	}
	for i, value := range n.values {
		below := k
		if n.keys != nil {
			key := n.keys[i]
			if own := w.rules.ofKey(key.text, n.keys, w.hints); own != none {
				below = own
			}
			if key.isText {
				replace(key, w.change(key.text, label), label)
			}
		}
		w.visit(value, below)
	}
}

func replace(n *node, text string, k kind) {
	if k == null {
		n.set(nil)
	} else if text != n.text {
		n.set(&text)
	}
}
