package imports

import (
	"archive/zip"
	"fmt"
	"strings"
	"testing"
)

const ticketRows = `<row r="1"><c r="A1" t="inlineStr"><is><t>Tickets</t></is></c></row>
<row r="3"><c t="s"><v>0</v></c><c t="s"><v>1</v></c><c t="s"><v>2</v></c><c t="s"><v>3</v></c></row>
<row r="4"><c s="2"><v>123</v></c><c t="s"><v>4</v></c><c s="1"><v>46095.383333333331</v></c><c s="3"><v>47.100000000000001</v></c></row>
<row r="6"><c r="A6"><v>1.23457E+16</v></c><c r="D6"><f>A1</f><v>1.234</v></c></row>`

func workbookOf(t testing.TB, properties string, sheets ...string) string {
	t.Helper()
	parts := map[string]string{
		"xl/sharedStrings.xml": `<sst><si><t>Id</t></si><si><t>Name</t></si><si><t>Solved at</t></si><si><t>Refund</t></si>
			<si><r><t>Z</t></r><r><t>o_x00EB_</t></r><rPh><t>a reading aid</t></rPh></si></sst>`,
		"xl/styles.xml": `<styleSheet><numFmts><numFmt numFmtId="164" formatCode="00000"/><numFmt numFmtId="165" formatCode="[Red]0.00 &quot;USD&quot;"/>
			</numFmts><cellXfs><xf numFmtId="0"/><xf numFmtId="22"/><xf numFmtId="164"/><xf numFmtId="165"/></cellXfs></styleSheet>`,
	}
	list, relations := "", `<Relationship Id="s" Type="x/sharedStrings" Target="sharedStrings.xml"/>
		<Relationship Id="t" Type="x/styles" Target="/xl/styles.xml"/>`
	for i, rows := range sheets {
		list += fmt.Sprintf(`<sheet name="Sheet%d" r:id="r%[1]d"/>`, i+1)
		relations += fmt.Sprintf(`<Relationship Id="r%d" Type="x/worksheet" Target="sheet%[1]d.xml"/>`, i+1)
		parts[fmt.Sprintf("xl/sheet%d.xml", i+1)] = "<worksheet><sheetData>" + rows + "</sheetData></worksheet>"
	}
	parts["xl/workbook.xml"] = `<workbook xmlns:r="r"><workbookPr ` + properties + `/><sheets>` + list + `</sheets></workbook>`
	parts["xl/_rels/workbook.xml.rels"] = "<Relationships>" + relations + "</Relationships>"
	var file strings.Builder
	archive := zip.NewWriter(&file)
	for name, content := range parts {
		part, err := archive.Create(name)
		if err != nil {
			t.Fatal(err)
		}
		fmt.Fprint(part, content)
	}
	if err := archive.Close(); err != nil {
		t.Fatal(err)
	}
	return file.String()
}

func TestWorkbookGivesWhatItsCellsShow(t *testing.T) {
	for properties, at := range map[string]string{"": "2026-03-14T08:12:00Z", `date1904="1"`: "2030-03-15T08:12:00Z"} {
		got, warnings, err := read(helpdesk(write(t, "t.xlsx", workbookOf(t, properties, "", `<row><c><v>1</v></c></row>`, ticketRows))))
		if want := "id|name|solved_at|refund\n00123|Zoë|" + at + "|47.1\n1.23457E+16|||1.234"; err != nil || got != want {
			t.Errorf("got %v\n%s\nwant\n%s", err, got, want)
		}
		if !strings.Contains(warnings, "t.xlsx:6: column id has a long number") {
			t.Errorf("no warning on the damaged id in %q", warnings)
		}
	}
}

func TestWorkbookWithTwoFittingSheetsAsksWhich(t *testing.T) {
	s := helpdesk(write(t, "t.xlsx", workbookOf(t, "", strings.ReplaceAll(ticketRows, "123", "9"), ticketRows)))
	_, _, err := read(s)
	wantError(t, err, `["Sheet1" "Sheet2"]`, "Set sheet")
	s.Sheet = "sheet2"
	if got, _, err := read(s); err != nil || !strings.Contains(got, "00123|Zoë") {
		t.Errorf("got %v\n%s", err, got)
	}
}

func TestOnlyAnEmptyMarginIsLeftOut(t *testing.T) {
	const header = `<row r="2"><c r="C2" t="s"><v>0</v></c></row>`
	for rows, want := range map[string]string{
		`<row><c r="C3"><v>7</v></c></row>`:                                                 "id\n7",
		`<row><c r="C3"><v>7</v></c></row><row><c r="B4"><v>1</v></c><c><v>8</v></c></row>`: "column_2|id\n|7\n1|8",
	} {
		if got, _, err := read(settings{File: write(t, "t.xlsx", workbookOf(t, "", header+rows)), HeaderLine: 2}); err != nil || got != want {
			t.Errorf("got %v\n%s\nwant\n%s", err, got, want)
		}
	}
}

func TestADamagedSheetIsNotReadInPart(t *testing.T) {
	_, _, err := read(helpdesk(write(t, "t.xlsx", workbookOf(t, "", strings.Replace(ticketRows, `<row r="6">`, `<<row r="6">`, 1)))))
	wantError(t, err, "not a whole xlsx")
}
