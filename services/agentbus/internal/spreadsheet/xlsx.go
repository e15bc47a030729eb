package spreadsheet

import (
	"archive/zip"
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"path"
	"regexp"
	"strconv"
	"strings"

	"github.com/ambitworks/ambit/api"
)

// An XLSX file (ECMA-376) is read here as a stream of XML. excelize's stream of rows does not say
// whether a cell is text, a number or a date, and its other calls hold the whole sheet in memory.

// workbook is what the sheets of one file share.
type workbook struct {
	archive *zip.Reader
	// texts is the table of strings, to which cells refer by index.
	texts []string
	// formats holds the number format of each cell style.
	formats  []numberFormat
	from1904 bool
}

var errNotXLSX = errors.New("the file is damaged, or is not an XLSX workbook; save it again as XLSX or CSV")

// mostSheets bounds the work of looking for headings.
const mostSheets = 100

// xlsxGrids offers each visible sheet, or the one that is named.
func xlsxGrids(content []byte, only string) ([]grid, error) {
	archive, err := zip.NewReader(bytes.NewReader(content), int64(len(content)))
	if err != nil {
		return nil, errNotXLSX
	}
	book := &workbook{archive: archive}
	var index struct {
		Properties struct {
			Date1904 bool `xml:"date1904,attr"`
		} `xml:"workbookPr"`
		Sheets []struct {
			Name  string `xml:"name,attr"`
			State string `xml:"state,attr"`
			Link  string `xml:"id,attr"`
		} `xml:"sheets>sheet"`
	}
	if err := book.unmarshal("xl/workbook.xml", &index); err != nil {
		return nil, err
	}
	book.from1904 = index.Properties.Date1904
	parts, err := book.readLinks()
	if err != nil {
		return nil, err
	}
	var grids []grid
	var sheets []string
	for _, sheet := range index.Sheets {
		sheets = append(sheets, sheet.Name)
		visible := sheet.State == "" || sheet.State == "visible"
		if sheet.Name != "" && (only == "" && visible || strings.EqualFold(sheet.Name, only)) {
			grids = append(grids, grid{sheet: sheet.Name, lines: book.lines(parts[sheet.Link])})
		}
	}
	switch {
	case len(grids) == 0:
		return nil, fmt.Errorf("name one of the file's sheets in `sheet`: %s", quoted(sheets))
	case len(grids) > mostSheets:
		return nil, fmt.Errorf("the file has more than %d sheets; name the `sheet` to read", mostSheets)
	}
	return grids, nil
}

// readLinks reads the strings and styles, and returns the part that each of the workbook's links leads to.
func (b *workbook) readLinks() (map[string]string, error) {
	var links struct {
		All []struct {
			ID     string `xml:"Id,attr"`
			Type   string `xml:"Type,attr"`
			Target string `xml:"Target,attr"`
		} `xml:"Relationship"`
	}
	err := b.unmarshal("xl/_rels/workbook.xml.rels", &links)
	parts := map[string]string{}
	byType := map[string]string{}
	for _, link := range links.All {
		part, absolute := strings.CutPrefix(link.Target, "/")
		if !absolute {
			part = path.Join("xl", part)
		}
		parts[link.ID] = part
		byType[path.Base(link.Type)] = part
	}
	if part := byType["sharedStrings"]; part != "" && err == nil {
		err = b.readTexts(part)
	}
	if part := byType["styles"]; part != "" && err == nil {
		err = b.readFormats(part)
	}
	return parts, err
}

// open refuses a part that unpacks to more than this many bytes. Package zip holds a part to its stated size.
func (b *workbook) open(part string, most int64) (io.ReadCloser, error) {
	file, err := b.archive.Open(part)
	if err != nil {
		return nil, errNotXLSX
	}
	if info, err := file.Stat(); err != nil || info.Size() < 0 || info.Size() > most {
		_ = file.Close()
		return nil, fmt.Errorf("a part of the workbook is above %d MiB when unpacked; copy the table into a new file, or split it", most>>20)
	}
	return file, nil
}

func (b *workbook) unmarshal(part string, into any) error {
	const mostBytes = 4 << 20
	file, err := b.open(part, mostBytes)
	if err != nil {
		return err
	}
	defer file.Close()
	if xml.NewDecoder(file).Decode(into) != nil {
		return errNotXLSX
	}
	return nil
}

// walk calls visit with each token of a part, until it returns false.
func (b *workbook) walk(part string, most int64, visit func(xml.Token) bool) error {
	file, err := b.open(part, most)
	if err != nil {
		return err
	}
	defer file.Close()
	// A cell holds at most 32,767 characters, so only a damaged file has a longer token.
	const mostTokenBytes = 1 << 20
	budget := &io.LimitedReader{R: file}
	decoder := xml.NewDecoder(budget)
	for {
		budget.N = mostTokenBytes
		token, err := decoder.RawToken()
		switch {
		case errors.Is(err, io.EOF) && budget.N > 0:
			return nil
		case err != nil:
			return errNotXLSX
		case !visit(token):
			return nil
		}
	}
}

func (b *workbook) readTexts(part string) error {
	var text cellText
	return b.walk(part, api.MaxBatchTextBytes, func(token xml.Token) bool {
		text.add(token)
		if end, ok := token.(xml.EndElement); ok && end.Name.Local == "si" {
			b.texts = append(b.texts, text.take())
		}
		return true
	})
}

// cellText gathers the value of a cell or a shared string, which may come in several runs.
type cellText struct {
	gathered []byte
	inValue  bool
	// inReading is true inside the pronunciation that Japanese Excel stores with a text.
	inReading bool
}

func (t *cellText) add(token xml.Token) {
	switch token := token.(type) {
	case xml.StartElement:
		t.inValue = token.Name.Local == "t" || token.Name.Local == "v"
		t.inReading = t.inReading || token.Name.Local == "rPh"
	case xml.EndElement:
		t.inValue = false
		t.inReading = t.inReading && token.Name.Local != "rPh"
	case xml.CharData:
		if t.inValue && !t.inReading {
			t.gathered = append(t.gathered, token...)
		}
	}
}

// escapedCharacter is how XLSX writes what XML cannot hold, such as _x000D_.
var escapedCharacter = regexp.MustCompile(`_x[0-9A-Fa-f]{4}_`)

func (t *cellText) take() string {
	text := string(t.gathered)
	t.gathered = t.gathered[:0]
	if !strings.Contains(text, "_x") {
		return text
	}
	return escapedCharacter.ReplaceAllStringFunc(text, func(escape string) string {
		code, _ := strconv.ParseUint(escape[2:6], 16, 16)
		return string(rune(code))
	})
}
