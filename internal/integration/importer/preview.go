package importer

import (
	"cmp"
	"context"
	"io"
	"slices"

	"hopline/internal/auth"
	"hopline/internal/integration/importer/formats"
	"hopline/internal/integration/sheet"
	"hopline/internal/platform/fault"
)

const previewRows = 10

// Preview shows the start of a file. It has no columns if the file is not in the requested encoding.
type Preview struct {
	// Source names the product whose export this is, if it was recognised.
	Source  string   `bson:"source"`
	Columns []string `bson:"columns"`
	// Mapping is what was detected.
	Mapping []Assignment `bson:"mapping"`
	// Rows are the first few, with long cells shortened.
	Rows [][]string `bson:"rows"`
	// Encoding is the one that was asked for.
	Encoding string `bson:"encoding,omitempty"`
	// NotUTF8 has some cells of a file that could not be decoded.
	NotUTF8 [][]byte `bson:"notUtf8,omitempty"`
}

// Reading is how some cells of a file read in one encoding.
type Reading = sheet.Reading

// Readings returns the encodings that the file may have, if it could not be decoded.
func (p Preview) Readings() []Reading { return sheet.Readings(p.NotUTF8) }

// Preview shows an uploaded file in another encoding. It changes nothing.
func (svc *Service) Preview(ctx context.Context, caller auth.Caller, id ID, encoding string) (Preview, error) {
	s, err := svc.find(ctx, caller, id)
	if err = cmp.Or(err, sheet.Encoding(encoding).Check()); err != nil {
		return Preview{}, err
	}
	p, _, err := svc.preview(ctx, s, encoding)
	return p, err
}

// preview reads only the first chunk, unless the file's type, such as xlsx, cannot be parsed from its start alone.
func (svc *Service) preview(ctx context.Context, s *storedImport, encoding string) (Preview, formats.Layout, error) {
	options := formats.Options{Kind: s.Kind, Encoding: sheet.Encoding(encoding)}
	head := svc.open(ctx, s, min(s.Size, chunkSize))
	layout, err := formats.Survey(ctx, head, options)
	if len(layout.Columns) == 0 && s.Size > chunkSize && head.failure == nil && !isEncodingFault(err) {
		head = svc.open(ctx, s, s.Size)
		layout, err = formats.Survey(ctx, head, options)
	}
	p, again := Preview{Columns: layout.Columns, Encoding: encoding}, svc.open(ctx, s, head.size)
	if err = head.preferReadError(err); isEncodingFault(err) {
		p.NotUTF8 = sheet.NonUTF8Cells(again)
		return p, layout, again.failure
	}
	// If columns were found, the survey's error is ignored here, since the run's settings may resolve it.
	if head.failure != nil || err != nil && len(layout.Columns) == 0 {
		return Preview{}, layout, err
	}
	if layout.Format != formats.Generic {
		p.Source = string(layout.Format)
	}
	for _, column := range layout.Mapping {
		p.Mapping = append(p.Mapping, Assignment{string(column.Field), column.Name})
	}
	p.Rows = firstRows(again, layout)
	return p, layout, again.failure
}

func isEncodingFault(err error) bool {
	return slices.ContainsFunc(fault.All(err), func(f *fault.Error) bool { return f.Field == "encoding" })
}

// size returns the length of the preview's text, which a compressed workbook can make larger than its file.
func (p Preview) size() (size int64) {
	for _, text := range slices.Concat(p.Columns, slices.Concat(p.Rows...)) {
		size += int64(len(text))
	}
	return size
}

// firstRows returns the rows for a preview. It stops at the first error, which a run will report.
func firstRows(from io.Reader, layout formats.Layout) (rows [][]string) {
	reader, err := formats.NewReader(from, layout)
	if err != nil {
		return nil
	}
	defer reader.Close()
	for range previewRows {
		record, err := reader.Next()
		if err != nil {
			break
		}
		row := make([]string, len(layout.Columns))
		for i := range row {
			row[i] = shorten(record.Cells[i], maxShown)
		}
		rows = append(rows, row)
	}
	return rows
}
