// Package sheet streams the rows of a file as people save it, and writes CSV that is safe to open.
//
// It detects the file's type, delimiter and header. Its memory does not grow with the number of rows,
// except for a workbook's hyperlinks and merged cells. Every non-empty row below the header is returned,
// either intact or with an error. A file that cannot be read to its end gives a [fault.Error] on the field
// "file" or "encoding". Any other error comes from the underlying reader. The package uses no store.
//
// # Why workbooks are not read with excelize
//
// Excelize loads a whole sheet to give its hyperlinks, formulas, date styles or merged cells.
// The measured workbook was 18 MB: 200,000 rows of six columns, with shared strings and a
// hyperlink in each row. With excelize v2.11.1 (GetMergeCells, then raw values, formulas and
// styles by cell) the peak resident memory was 1.3 GB.
// GetCellHyperLink searches a list, and took 22 to 33 ms
// a call: over an hour for all rows. This package reads the same file in 80 MB, so a server can
// preview it within the memory of one request.
package sheet
