package imports

import (
	"archive/zip"
	"encoding/xml"
	"errors"
	"io"
	"io/fs"
	"path"
	"strconv"
	"strings"

	"github.com/replaydiff/replaydiff/internal/text"
	"github.com/replaydiff/replaydiff/internal/usererr"
)

// A workbook is what the cells of one xlsx sheet refer to. No library reads it, because excelize v2.11.1
// and xlsxreader v1.2.8 both end a damaged sheet early with no error. Also, excelize's stream does not
// tell the number 1.234 from the text, and xlsxreader puts the dates of a 1904 workbook four years early.
type workbook struct {
	sheet    string // its path in the archive
	strings  []string
	formats  []string // by style
	from1904 bool
}

func (f *File) workbook() (rowReader, error) {
	w := &workbook{}
	if err := f.inArchive(func(archive fs.FS) error { return w.load(archive, f) }); err != nil {
		return nil, err
	}
	return f.table(func(visit func(row) error) error {
		return f.inArchive(func(archive fs.FS) error { return w.rows(archive, visit) })
	}, false)
}

func damaged(err error) error {
	return usererr.New("it is not a whole xlsx workbook (%w)", err).Fix("Save it again as .xlsx or CSV; if it is a zip file, unpack it")
}

func (f *File) inArchive(use func(fs.FS) error) error {
	archive, err := zip.OpenReader(f.settings.File)
	if err != nil {
		return damaged(err)
	}
	defer archive.Close()
	for _, part := range archive.File {
		if part.UncompressedSize64 > maxFileSize {
			return usererr.New("unpacked, it is over the limit of 1 GiB an import").Fix("Save it as CSV")
		}
	}
	return use(archive)
}

// each decodes every element of one name in a part, one at a time.
func each[T any](archive fs.FS, part, name string, visit func(T) error) error {
	file, err := archive.Open(part)
	if err != nil {
		return damaged(err)
	}
	defer file.Close()
	for decoder := xml.NewDecoder(file); ; {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return damaged(err)
		}
		if start, ok := token.(xml.StartElement); ok && start.Name.Local == name {
			var element T
			if err := decoder.DecodeElement(&element, &start); err != nil {
				return damaged(err)
			}
			if err := visit(element); err != nil {
				return err
			}
		}
	}
}

type (
	workbookXML struct {
		Properties struct {
			From1904 bool `xml:"date1904,attr"`
		} `xml:"workbookPr"`
		Sheets []struct {
			Name  string `xml:"name,attr"`
			State string `xml:"state,attr"`
			ID    string `xml:"id,attr"`
		} `xml:"sheets>sheet"`
	}
	relationXML struct {
		ID     string `xml:"Id,attr"`
		Type   string `xml:"Type,attr"`
		Target string `xml:"Target,attr"`
	}
	formatXML struct {
		ID   int    `xml:"numFmtId,attr"`
		Code string `xml:"formatCode,attr"`
	}
	stylesXML struct {
		Formats []formatXML `xml:"numFmts>numFmt"`
		Styles  []formatXML `xml:"cellXfs>xf"`
	}
	textXML struct {
		Plain string   `xml:"t"`
		Runs  []string `xml:"r>t"`
	}
)

var escapedCharacter = text.LazyRegexp(`_x[0-9A-F]{4}_`)

func (t textXML) String() string {
	return tidy(escapedCharacter().ReplaceAllStringFunc(t.Plain+strings.Join(t.Runs, ""), func(escape string) string {
		code, _ := strconv.ParseInt(escape[2:6], 16, 32) // the pattern has checked it
		return string(rune(code))
	}))
}

func (w *workbook) load(archive fs.FS, f *File) error {
	parts := map[string]string{} // by id and by type
	err := each(archive, "xl/_rels/workbook.xml.rels", "Relationship", func(r relationXML) error {
		target, absolute := strings.CutPrefix(r.Target, "/")
		if !absolute {
			target = path.Join("xl", target)
		}
		parts[r.ID], parts[path.Base(r.Type)] = target, target
		return nil
	})
	if part := parts["sharedStrings"]; err == nil && part != "" {
		err = each(archive, part, "si", func(text textXML) error {
			w.strings = append(w.strings, text.String())
			return nil
		})
	}
	if part := parts["styles"]; err == nil && part != "" {
		err = each(archive, part, "styleSheet", w.readStyles)
	}
	if err != nil {
		return err
	}
	return each(archive, "xl/workbook.xml", "workbook", func(book workbookXML) error {
		w.from1904 = book.Properties.From1904
		return w.chooseSheet(archive, book, parts, f)
	})
}

func (w *workbook) readStyles(styles stylesXML) error {
	codes := map[int]string{}
	for _, format := range styles.Formats {
		codes[format.ID] = format.Code
	}
	for _, style := range styles.Styles {
		w.formats = append(w.formats, classify(style.ID, codes[style.ID]))
	}
	return nil
}
