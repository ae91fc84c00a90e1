package pgproxy

import (
	"bytes"
	"encoding/hex"
	"fmt"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/jackc/pgx/v5/pgproto3"
	"github.com/jackc/pgx/v5/pgtype"
)

const (
	maxArguments     = 100
	maxArgumentText  = 200     // characters shown
	maxArgumentBytes = 4 << 10 // bytes kept until the statement is recorded
)

// arguments are the first values of a Bind, still encoded: their types may be learnt only later.
type arguments struct {
	kept    []argument
	omitted int
	// resultFormats are those in which the Bind asks for the rows.
	resultFormats []int16
}

type argument struct {
	value  []byte // nil is NULL
	binary bool
	size   int
}

func keepArguments(bind *pgproto3.Bind) arguments {
	kept := make([]argument, min(len(bind.Parameters), maxArguments))
	formats := bind.ParameterFormatCodes // none for all text, one for all values, or one each
	for i := range kept {
		value := bind.Parameters[i]
		kept[i] = argument{
			value:  bytes.Clone(value[:min(len(value), maxArgumentBytes)]),
			binary: len(formats) > 0 && formats[min(i, len(formats)-1)] == pgproto3.BinaryFormat,
			size:   len(value),
		}
	}
	return arguments{kept: kept, omitted: len(bind.Parameters) - len(kept), resultFormats: bind.ResultFormatCodes}
}

// readable returns each value as a string, or nil for NULL.
func (a arguments) readable(types []uint32) []any {
	var values []any
	for i, argument := range a.kept {
		var oid uint32
		if i < len(types) {
			oid = types[i]
		}
		if argument.value == nil {
			values = append(values, nil)
		} else {
			values = append(values, cut(argument.text(oid), maxArgumentText))
		}
	}
	if a.omitted > 0 {
		values = append(values, fmt.Sprintf("… and %d more", a.omitted))
	}
	return values
}

func (a argument) text(oid uint32) string {
	switch {
	case !a.binary || oid == pgtype.JSONOID:
		return string(a.value)
	case oid == pgtype.JSONBOID:
		return string(bytes.TrimPrefix(a.value, []byte{1})) // the format's version
	case oid == pgtype.ByteaOID:
		return `\x` + hex.EncodeToString(a.value)
	}
	if text, ok := decodeBinary(oid, a.value); ok {
		return text
	}
	switch {
	case isText(a.value): // such as an enum's label
		return string(a.value)
	case a.size > len(a.value):
		return fmt.Sprintf("(%d bytes)", a.size)
	}
	return `\x` + hex.EncodeToString(a.value)
}

func isText(value []byte) bool {
	return utf8.Valid(value) && !bytes.ContainsFunc(value, func(r rune) bool { return unicode.IsControl(r) && !unicode.IsSpace(r) })
}

// typeMaps are pooled because one is not safe for concurrent use.
var typeMaps = sync.Pool{New: func() any { return pgtype.NewMap() }}

// decodeBinary turns a value of a built-in type into Postgres's text form.
func decodeBinary(oid uint32, value []byte) (text string, ok bool) {
	// The bytes are the agent's, and pgtype's decoders expect a server's.
	defer func() { ok = recover() == nil && ok }()
	types := typeMaps.Get().(*pgtype.Map)
	defer typeMaps.Put(types)
	t, known := types.TypeForOID(oid)
	if !known {
		return "", false
	}
	decoded, err := t.Codec.DecodeValue(types, oid, pgtype.BinaryFormatCode, value)
	if err != nil {
		return "", false
	}
	encoded, err := types.Encode(oid, pgtype.TextFormatCode, decoded, nil)
	return string(encoded), err == nil
}
