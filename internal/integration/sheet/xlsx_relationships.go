package sheet

import (
	"errors"
	"io"
	"path"
	"slices"
	"strings"
)

// relationship leads from one part of a workbook to another, or to the target of a hyperlink.
type relationship struct {
	ID     string `xml:"Id,attr"`
	Type   string `xml:"Type,attr"`
	Target string `xml:"Target,attr"`
}

// partFrom returns the name of the part to which it leads from source.
func (r relationship) partFrom(source string) string {
	if name, absolute := strings.CutPrefix(r.Target, "/"); absolute {
		return name
	}
	return path.Join(path.Dir(source), r.Target)
}

// eachRelationship calls visit for each relationship of a part, or of the whole archive if source is empty.
func (b *workbook) eachRelationship(source string, limit uint64, visit func(relationship) error) error {
	dir, file := path.Split(source)
	name := dir + "_rels/" + file + ".rels"
	if b.find(name) == nil {
		return nil
	}
	return eachElement(b, name, limit, "Relationship", visit)
}

// mainPart returns the name of the part that lists the sheets, or an error that names the archive's real format.
func (b *workbook) mainPart() (string, error) {
	main := "xl/workbook.xml"
	err := b.eachRelationship("", maxIndexSize, func(r relationship) error {
		if path.Base(r.Type) == "officeDocument" {
			main = r.partFrom("")
		}
		return nil
	})
	if err != nil {
		return "", err
	}
	if strings.EqualFold(path.Ext(main), ".bin") {
		return "", badFile("The file is a binary workbook (xlsb). Save it as xlsx or CSV.")
	}
	if b.find(main) == nil && b.find("[Content_Types].xml") == nil {
		return "", b.otherArchive()
	}
	p, err := b.open(main, maxPartSize)
	if err != nil {
		return "", err
	}
	root, err := p.nextTag()
	if err != nil && !errors.Is(err, io.EOF) {
		return "", err
	}
	switch root.Name.Local {
	case "document":
		return "", badFile("The file is a Word document (docx). " + copyAdvice)
	case "presentation":
		return "", badFile("The file is a PowerPoint presentation (pptx). " + copyAdvice)
	default:
		return main, nil
	}
}

const copyAdvice = "Copy its links into a spreadsheet, and save that as xlsx or CSV."

// otherArchive names the format of a zip archive that is not an Office file.
func (b *workbook) otherArchive() error {
	if p, err := b.open("mimetype", headSize); err == nil {
		mediaType, _ := io.ReadAll(p) // If it is damaged, the last message below still fits.
		switch kind, ok := strings.CutPrefix(string(mediaType), "application/vnd.oasis.opendocument."); {
		case ok && strings.HasPrefix(kind, "spreadsheet"):
			return badFile("The file is an OpenDocument spreadsheet (ods). Save it as xlsx or CSV.")
		case ok:
			return badFile("The file is an OpenDocument text or presentation (odt, odp). " + copyAdvice)
		}
	}
	tables := []string{".csv", ".tsv", ".txt", ".json", ".jsonl", ".ndjson", ".xlsx"}
	table := ""
	for _, file := range b.archive.File {
		name := path.Base(file.Name)
		extension := strings.ToLower(path.Ext(name))
		if extension == ".iwa" || name == "Index.zip" {
			return badFile("The file is from Apple's Numbers or Pages. In Numbers, choose File, Export To, and Excel or CSV.")
		}
		// macOS adds a hidden metadata file for each file.
		if table == "" && slices.Contains(tables, extension) && !strings.HasPrefix(name, ".") {
			table = name
		}
	}
	if table != "" {
		return badFile("The file is a zip archive that holds %.100q. Unpack it, and import the file that has the links.", table)
	}
	return badFile("The file is a zip archive, but not an xlsx workbook. Unpack it, or save it as xlsx or CSV.")
}
