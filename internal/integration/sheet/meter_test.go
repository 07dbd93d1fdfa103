package sheet

import (
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hopline/internal/platform/disk"
	"hopline/internal/platform/fault"
)

var errMemory = fault.New(fault.RateLimited, "No memory.")

// smallMeter has a megabyte of memory.
type smallMeter struct {
	io.Reader
	room error
}

func (m smallMeter) RoomIn(string) error { return m.room }

func (smallMeter) Reserve(bytes int) error {
	if bytes > 1<<20 {
		return errMemory
	}
	return nil
}

func TestAMeterBoundsMemoryAndDisk(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		file       string
		room, want error
	}{
		"small workbook":  {file: xlsx(t, nil)},
		"low disk":        {xlsx(t, nil), disk.ErrLow, disk.ErrLow},
		"many tags":       {file: xlsx(t, map[string]string{"xl/styles.xml": "<s><cellXfs>" + strings.Repeat("<xf/>", 20_000) + "</cellXfs></s>"}), want: errMemory},
		"many ranges":     {file: xlsx(t, grid(strings.Repeat(`<mergeCell ref="A1:B1"/>`, 20_000), "url")), want: errMemory},
		"long hyperlinks": {file: xlsx(t, map[string]string{"xl/worksheets/_rels/2.xml.rels": "<all>" + strings.Repeat(`<Relationship Id="h" Type="x/hyperlink" Target="https://example.com/`+strings.Repeat("a", 2000)+`"/>`, 1000) + "</all>"})},
		"one hyperlink in many cells": {file: xlsx(t, map[string]string{
			"xl/worksheets/2.xml": strings.Replace(linksXML, `ref="A4" r:id="h" location="top`, `ref="A1:C9" r:id="h" location="`+strings.Repeat("a", 200_000), 1),
		}), want: errMemory},
		"long object": {file: `[{"url": "` + strings.Repeat("x", 1<<20) + `"}]`, want: errMemory},
	} {
		_, err := readAll(smallMeter{strings.NewReader(c.file), c.room})
		assert.ErrorIs(t, err, c.want, name)
	}
}

func TestAWorkbookOfCountlessCellsOrPartsIsRefused(t *testing.T) {
	t.Parallel()
	wide := map[string]string{"xl/worksheets/1.xml": "<row>" + strings.Repeat("<c/>", 2*maxRowTags) + "</row>"}
	_, err := readAll(strings.NewReader(xlsx(t, wide)))
	assert.ErrorContains(t, err, "XML tags")

	parts := map[string]string{}
	for i := range 1100 {
		parts[fmt.Sprintf("%01000d", i)] = ""
	}
	_, err = readAll(strings.NewReader(xlsx(t, parts)))
	assert.ErrorContains(t, err, "too many parts")
}

func TestTextIsReadInLargePiecesHoweverItIsDecoded(t *testing.T) {
	t.Parallel()
	file := strings.NewReader(strings.Repeat("a", 2*readSize))
	text, _, err := Encoding("").decode(file)
	require.NoError(t, err)
	n, err := (&meteredText{in: text, meter: meterOf(file)}).Read(make([]byte, maxRowSize))
	require.NoError(t, err)
	assert.GreaterOrEqual(t, n, readSize)
}
